"""The same packets, built as a user of scapy would build them."""

import struct
from contextlib import closing
from itertools import islice
from pathlib import Path

from scapy.layers.inet import IP, UDP
from scapy.layers.l2 import Ether
from scapy.utils import RawPcapReader
from workloads import ELEMENTS, GAP, GROUP, SOURCES, Workload, first_value

SUM_I32 = 0x0101
FETCH_ADD_U32 = 0x1002


def message(workload: Workload, source: int, seq: int) -> bytes:
    """Packed by hand, which is quicker than a scapy layer and so errs in scapy's favour."""
    if workload.is_sum:
        first = first_value(source) + seq * ELEMENTS
        op, gap, words = SUM_I32, b"", list(range(first, first + ELEMENTS))
    else:
        op, gap, words = FETCH_ADD_U32, GAP, [0, 1, 0]
    flags_and_group = workload.loopback << 24 | GROUP
    header = struct.pack("!IHHIHH", flags_and_group, SOURCES, source, seq, op, len(gap))
    return header + gap + struct.pack(f"!{len(words)}I", *words)


def build(workload: Workload, packets: int) -> list[bytes]:
    frames = []
    for index in range(packets):
        seq, source = divmod(index, SOURCES)
        packet = (
            Ether(src=f"02:00:00:00:00:{1 + source:02x}", dst="02:00:00:ff:00:01")
            / IP(src=f"198.18.0.{1 + source}", dst="198.19.255.254", id=0, flags="DF")
            / UDP(sport=50000 + source, dport=62000)
            / message(workload, source, seq)
        )
        frames.append(bytes(packet))
    return frames


def first_frames(capture: Path, count: int) -> list[bytes]:
    with closing(RawPcapReader(str(capture))) as reader:
        return [frame for frame, _ in islice(reader, count)]
