"""Has snappi read OTG configurations, and prints the frames that their flows describe.

Usage: expand.py CONFIG.json...
Each gives a line of JSON: a list of [port, nanoseconds, frame in hex without its FCS].
It knows OTG's model and the RFCs, and nothing of sinckit.
"""

from __future__ import annotations

import ipaddress
import json
import struct
import sys
from collections.abc import Iterator
from functools import reduce
from importlib import import_module
from pathlib import Path
from typing import Any

import snappi
from snappi import otg_pb2

# It comes with snappi, and without types.
json_format = import_module("google.protobuf.json_format")

FCS = 4
SHORTEST = 64
UDP = 17

# The fields in wire order, with their bits.
HEADERS = {
    "ethernet": {"dst": 48, "src": 48, "ether_type": 16},
    "ipv4": {
        "version": 4, "header_length": 4, "priority.dscp.phb": 6, "priority.dscp.ecn": 2,
        "total_length": 16, "identification": 16, "reserved": 1, "dont_fragment": 1,
        "more_fragments": 1, "fragment_offset": 13, "time_to_live": 8, "protocol": 8,
        "header_checksum": 16, "src": 32, "dst": 32,
    },
    "ipv6": {
        "version": 4, "traffic_class": 8, "flow_label": 20, "payload_length": 16,
        "next_header": 8, "hop_limit": 8, "src": 128, "dst": 128,
    },
    "udp": {"src_port": 16, "dst_port": 16, "length": 16, "checksum": 16},
    "vxlan": {"flags": 8, "reserved0": 24, "vni": 24, "reserved1": 8},
}
CHECKSUMS = {"ipv4": "header_checksum", "udp": "checksum"}


def number(value: int | str, bits: int) -> int:
    if isinstance(value, int):
        return value
    return int(value.replace(":", ""), 16) if bits == 48 else int(ipaddress.ip_address(value))


def value_of(pattern: Any, bits: int, nth: int) -> int:
    """A checksum that is to be generated is zero here."""
    if pattern.choice == "value":
        return number(pattern.value, bits)
    if pattern.choice == "values":
        return number(pattern.values[nth % len(pattern.values)], bits)
    if pattern.choice in ("increment", "decrement"):
        counter = getattr(pattern, pattern.choice)
        distance: int = number(counter.step, bits) * (nth % counter.count)
        return number(counter.start, bits) + (distance if pattern.choice == "increment" else -distance)
    if pattern.choice == "custom":
        return int(pattern.custom)
    if pattern.choice == "generated" and pattern.generated == "good":
        return 0
    raise ValueError(f"the model leaves `{pattern.choice}` to the tester")


def header_bytes(header: Any, nth: int) -> bytes:
    body = getattr(header, header.choice)
    if header.choice == "custom":
        return bytes.fromhex(body.bytes)
    fields, word = HEADERS[header.choice], 0
    for path, bits in fields.items():
        value = value_of(reduce(getattr, path.split("."), body), bits, nth)
        if not 0 <= value < 1 << bits:
            raise ValueError(f"{header.choice}.{path} cannot hold {value}")
        word = word << bits | value
    return word.to_bytes(sum(fields.values()) // 8, "big")


def internet_checksum(data: bytes) -> int:
    data += bytes(len(data) % 2)
    total: int = sum(struct.unpack(f">{len(data) // 2}H", data))
    while total > 0xFFFF:
        total = (total & 0xFFFF) + (total >> 16)
    return total ^ 0xFFFF


def frame_bytes(flow: Any, nth: int) -> bytes:
    # The list gives the body of each header, whose parent knows what kind it is.
    headers = [body.parent for body in flow.packet]
    parts = [bytearray(header_bytes(header, nth)) for header in headers]
    # From the inside out, since an outer checksum covers the inner ones.
    for index, header in reversed(list(enumerate(headers))):
        field = CHECKSUMS.get(header.choice)
        if not field or getattr(getattr(header, header.choice), field).choice != "generated":
            continue
        if header.choice == "ipv4":
            parts[index][10:12] = struct.pack(">H", internet_checksum(bytes(parts[index])))
            continue
        addresses = parts[index - 1][{"ipv4": 12, "ipv6": 8}[headers[index - 1].choice] :]
        datagram = b"".join(parts[index:])
        pseudo_header = bytes(addresses) + struct.pack(">HH", UDP, len(datagram))
        parts[index][6:8] = struct.pack(">H", internet_checksum(pseudo_header + datagram) or 0xFFFF)
    frame = b"".join(parts)
    # A tester would fill or stamp any byte that is in no header.
    if flow.size.choice != "fixed" or flow.size.fixed != len(frame) + FCS or flow.size.fixed < SHORTEST:
        raise ValueError(f"{flow.name}: headers of {len(frame)} bytes, and the size {flow.size.fixed}")
    return frame


def flow_frames(flow: Any) -> Iterator[tuple[str, int, str]]:
    if (flow.duration.choice, flow.rate.choice, flow.metrics.enable) != ("fixed_packets", "pps", False):
        raise ValueError(f"{flow.name} is endless, not paced by packets, or stamped")
    delay = flow.duration.fixed_packets.delay
    (delay_as_float32,) = struct.unpack("f", struct.pack("f", getattr(delay, delay.choice)))
    start = delay_as_float32 * {"nanoseconds": 1, "microseconds": 1000}[delay.choice]
    for nth in range(flow.duration.fixed_packets.packets):
        time = round(start + nth * 1e9 / flow.rate.pps)
        yield flow.tx_rx.port.tx_name, time, frame_bytes(flow, nth).hex()


def read(path: Path) -> Any:
    text = path.read_text(encoding="utf-8")
    config = snappi.Config().deserialize(text)
    config.validate()
    # snappi passes over a key that it does not know, and its gRPC form does not.
    json_format.Parse(text, otg_pb2.Config())
    names = [item.name for item in [*config.ports, *config.captures, *config.flows]]
    if len(set(names)) != len(names):
        raise ValueError("names are not unique")
    ports = {port.name for port in config.ports}
    for flow in config.flows:
        if not {flow.tx_rx.port.tx_name, *flow.tx_rx.port.rx_names} <= ports:
            raise ValueError(f"{flow.name} names a port that is not there")
    return config


def main() -> None:
    for name in sys.argv[1:]:
        print(json.dumps([frame for flow in read(Path(name)).flows for frame in flow_frames(flow)]))


if __name__ == "__main__":
    main()
