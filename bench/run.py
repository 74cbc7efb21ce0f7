"""Measures sinckit against other tools in one run. See docs/performance.md."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import erasure
import replaying
import simulating
import with_scapy
from decoding import FRAMES, MORE_TO_COUNT, Decoding
from monitoring import Monitoring
from table import Row, against_capinfos, judge_ratio, outcome, show, show_heading, timed
from workloads import HARD_WORKLOADS, SOURCES, WORKLOADS, HardWorkload, Workload

PACKETS = 1_000_000
FRAME_BYTES = 90
GEN_TARGET = 2000
VERIFY_TARGET = 50
HARD_VERIFY_TARGET = 20
COUNTING_TARGET = 3
MEMORY_TARGET_MB = 128


@dataclass(frozen=True)
class Bench:
    sinckit: Path
    folder: Path
    packets: int
    scapy_packets: int
    runs: int
    # By size: several files differ only behind the UDP header, where tshark does not look.
    tshark_seconds: dict[tuple[int, tuple[str, ...]], float] = field(default_factory=dict)

    @property
    def requests(self) -> Path:
        return self.folder / "in.pcapng"

    @property
    def results(self) -> Path:
        return self.folder / "out.pcapng"

    def gen(self, workload: Workload | HardWorkload, packets: int) -> float:
        scenario = self.folder / "scenario.yaml"
        scenario.write_text(workload.scenario(packets))
        self.requests.unlink(missing_ok=True)
        return timed(self.sinckit, "gen", scenario, "-o", self.requests)

    def switch(self) -> None:
        self.results.unlink(missing_ok=True)
        timed(self.sinckit, "switch", "--in", self.requests, "-o", self.results)

    def verify(self, *wrapper: str | Path) -> float:
        report = self.folder / "report.json"
        report.unlink(missing_ok=True)
        files: list[str | Path] = ["--in", self.requests, "--out", self.results, "--json", report]
        seconds = timed(*wrapper, self.sinckit, "verify", *files)
        verdict = json.loads(report.read_text())["verdict"]
        if verdict != "pass":
            sys.exit(f"the verdict on the reference switch is {verdict}")
        return seconds

    def against_scapy(self, workload: Workload) -> Row:
        ours = statistics.median(self.gen(workload, self.packets) for _ in range(self.runs))
        start = time.perf_counter()
        frames = with_scapy.build(workload, self.scapy_packets)
        theirs = (time.perf_counter() - start) / len(frames)
        if frames != with_scapy.first_frames(self.requests, len(frames)):
            sys.exit(f"{workload.name}: gen and scapy built different bytes")
        if any(len(frame) != FRAME_BYTES for frame in frames):
            sys.exit(f"{workload.name}: the frames are not {FRAME_BYTES} bytes long")
        ours /= self.packets
        shown = f"{1 / ours:,.0f} pkt/s", f"scapy {1 / theirs:,.0f} pkt/s"
        return ("gen", *shown, *judge_ratio(theirs / ours, GEN_TARGET))

    def tshark(self, *flags: str) -> float:
        total = 0.0
        for file in self.requests, self.results:
            key = file.stat().st_size, flags
            if key not in self.tshark_seconds:
                seconds = timed("tshark", *flags, "-r", file, stdout=subprocess.DEVNULL)
                self.tshark_seconds[key] = seconds
            total += self.tshark_seconds[key]
        return total

    def against_tshark(self, target: int) -> Iterator[Row]:
        # Otherwise the kernel would spend a core on writing the new files out.
        os.sync()
        ours = statistics.median(self.verify() for _ in range(self.runs))
        shown = "verify", f"{ours:.3f} s"
        theirs = self.tshark("-n")
        yield (*shown, f"tshark {theirs:.1f} s", *judge_ratio(theirs / ours, target))
        # With nothing to print, tshark steps over the records and dissects none of them.
        theirs = self.tshark("-n", "-q")
        yield (*shown, f"tshark -q {theirs:.1f} s", f"{theirs / ours:.1f}x", "none", "")
        files = [self.requests, self.results]
        yield ("verify", *against_capinfos(self.verify, files, self.runs, COUNTING_TARGET))

    def memory(self, packets: int) -> Row:
        # A child of this process would start with this process's peak, so GNU time steps between.
        kibibytes = self.folder / "peak"
        self.verify("/usr/bin/time", "-f", "%M", "-o", kibibytes)
        peak = int(kibibytes.read_text()) * 1024 / 1e6
        target = f"< {MEMORY_TARGET_MB} MB", outcome(peak < MEMORY_TARGET_MB)
        return (f"memory, {packets:,}", f"{peak:.1f} MB", "", "", *target)

    def measure(self, workload: Workload) -> Iterator[Row]:
        yield self.against_scapy(workload)
        self.switch()
        yield from self.against_tshark(VERIFY_TARGET)
        yield self.memory(self.packets)
        self.gen(workload, 10 * self.packets)
        self.switch()
        yield self.memory(10 * self.packets)

    def measure_hard(self, workload: HardWorkload) -> Iterator[Row]:
        self.gen(workload, self.packets)
        self.switch()
        yield from self.against_tshark(HARD_VERIFY_TARGET)


def meant_for(given: int, usual: int) -> str:
    return "" if given == usual else f" The targets are meant for {usual:,}."


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sinckit", type=Path, help="the program to measure")
    parts = ["verify", "decode", "erasure", "replay", "sim", "monitor"]
    parser.add_argument("--only", choices=parts, help="one part; verify has gen")
    parser.add_argument("--frames", type=int, default=FRAMES, help="to decode")
    parser.add_argument("--packets", type=int, default=PACKETS, help="into the switch")
    parser.add_argument("--scapy-packets", type=int, default=10_000, help="that scapy builds")
    parser.add_argument("--runs", type=int, default=5, help="of sinckit; the median counts")
    args = parser.parse_args()
    if min(args.packets, args.scapy_packets, args.runs) < 1 or args.packets % SOURCES:
        parser.error(f"counts must be above 0, and --packets a multiple of {SOURCES}")
    if args.frames < 1 or args.frames % (2 * SOURCES):
        parser.error(f"--frames must be a multiple of {2 * SOURCES}")
    scapy_packets = min(args.scapy_packets, args.packets)

    sinckit = args.sinckit.resolve()
    # Beside the program, because /tmp may be memory and the files reach gigabytes.
    with tempfile.TemporaryDirectory(prefix="bench-", dir=sinckit.parent) as folder:
        if args.only in (None, "verify"):
            show_heading(
                f"{args.packets:,} packets of {FRAME_BYTES} bytes; scapy builds {scapy_packets:,}."
                + meant_for(args.packets, PACKETS)
            )
            bench = Bench(sinckit, Path(folder), args.packets, scapy_packets, args.runs)
            for workload in WORKLOADS:
                for row in bench.measure(workload):
                    show(workload.name, *row)
            print()
            show_heading(f"{args.packets:,} packets of float sums, or for one contended lock.")
            for hard in HARD_WORKLOADS:
                for row in bench.measure_hard(hard):
                    show(hard.name, *row)
            print()
        if args.only in (None, "erasure"):
            show_heading(f"Data encoded a second, in chunks of {erasure.CHUNK_BYTES:,} bytes.")
            for row in erasure.measure(Path(folder), args.runs):
                show(*row)
            print()
        if args.only in (None, "replay") and not replaying.can_make_namespaces():
            print("Skipped replay: cannot make network namespaces; run it as root.\n")
        elif args.only in (None, "replay"):
            show_heading(f"Frames of {replaying.FRAME_BYTES} bytes, at the far end of a veth pair.")
            for row in replaying.measure(sinckit, Path(folder), args.runs):
                show(*row)
            print()
        if args.only in (None, "sim"):
            show_heading(f"{simulating.HOSTS:,} simulated hosts, in CPU time, with no capture.")
            for row in simulating.measure(sinckit, Path(folder), args.runs):
                show(*row)
            print()
        if args.only in (None, "monitor"):
            show_heading(f"{args.packets:,} frames to watch." + meant_for(args.packets, PACKETS))
            for row in Monitoring(sinckit, Path(folder), args.packets, args.runs).measure():
                show(*row)
            print()
        if args.only in (None, "decode"):
            decoding = Decoding(sinckit, Path(folder), args.frames, args.runs)
            show_heading(
                f"{decoding.frames:,} SINC frames and {decoding.reports:,} reports to decode;"
                f" {MORE_TO_COUNT * decoding.frames:,} of each against capinfos."
                + meant_for(args.frames, FRAMES)
            )
            for row in decoding.measure():
                show(*row)


if __name__ == "__main__":
    main()
