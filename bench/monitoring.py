"""Measures `monitor` and `explain` against tshark, memory in a crowd, and what drawing costs."""

import json
import math
import os
import pty
import statistics
import subprocess
import sys
import termios
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path

from decoding import REPORTS
from table import Row, judge_cost, judge_ratio, repeated, timed
from workloads import SOURCES, WORKLOADS

SPEED_TARGET = 40
# With so many times the crowd, the peak may grow by so much.
LARGER_CROWD = 3
GROWTH_TARGET = 1.1
DRAWING_TARGET = 1.15
# What the monitor keeps of each table.
CAPACITY = 65_536
ROWS_AND_COLUMNS = 50, 160
FEEDING_SECONDS = 600

# By the table that each fills. Every packet is of a new entry.
CROWDS = {
    "flows": """packet:
      headers: [ip, udp]
      count: COUNT
      fields: {udp.dstport: 5000, ip.dsfield.ecn: 2, ip.src: {increment: {start: 10.0.0.0}}}""",
    "groups": """reduce:
      sources: 1
      rounds: COUNT
      fields: {sinc.group: {increment: {start: 1}}}""",
}


def discard(terminal: int) -> None:
    # The read fails once the program has ended.
    with suppress(OSError):
        while os.read(terminal, 1 << 16):
            pass


@dataclass(frozen=True)
class Monitoring:
    sinckit: Path
    folder: Path
    packets: int
    runs: int

    @property
    def capture(self) -> Path:
        return self.folder / "monitor.pcapng"

    def gen(self, scenario: str, capture: Path) -> None:
        path = self.folder / "scenario.yaml"
        path.write_text(scenario)
        timed(self.sinckit, "gen", path, "-o", capture)

    def make_sinc(self) -> int:
        """Requests and their results, as a mirror port shows them. Gives the number of frames."""
        requests, results = self.folder / "requests.pcapng", self.folder / "results.pcapng"
        workload = next(each for each in WORKLOADS if each.is_sum and each.loopback)
        rounds = math.ceil(self.packets / 2 / SOURCES)
        self.gen(workload.scenario(rounds * SOURCES), requests)
        timed(self.sinckit, "switch", "--in", requests, "-o", results)
        timed("mergecap", "-I", "any", "-w", self.capture, requests, results)
        return 2 * rounds * SOURCES

    def watch(self, command: str, flags: list[str], said: Path) -> float:
        with said.open("wb") as file:
            return timed(self.sinckit, command, self.capture, *flags, stdout=file.fileno())

    def against_tshark(self, frames: int) -> Iterator[Row]:
        os.sync()
        # An empty home keeps an installed plugin, and the user's preferences, out of tshark.
        env = {"PATH": os.environ["PATH"], "HOME": str(self.folder)}
        theirs = timed("tshark", "-n", "-r", self.capture, stdout=subprocess.DEVNULL, env=env)
        said = self.folder / "said"
        for command, verifies in product(["monitor", "explain"], [True, False]):
            flags = [] if verifies else ["--no-verify"]
            seconds = repeated(self.runs, partial(self.watch, command, flags, said))
            if f"has {frames:,} frames" not in said.read_text():
                sys.exit(f"{command} did not read {frames:,} frames:\n{said.read_text()}")
            ours = statistics.median(seconds)
            shown = f"{ours:.3f} s", f"tshark {theirs:.1f} s"
            name = f"{command}, no verify" if flags else command
            yield (name, *shown, *judge_ratio(theirs / ours, SPEED_TARGET))

    def feed(self, pipe: Path) -> float:
        """The seconds until the reader of the pipe has taken the capture."""
        start = time.perf_counter()
        copy: list[str | Path] = ["sh", "-c", 'exec cat "$0" >"$1"', self.capture, pipe]
        subprocess.run(copy, check=True, timeout=FEEDING_SECONDS)
        return time.perf_counter() - start

    def intake(self, command: str, is_read: bool) -> float:
        """A pipe shows how fast frames are taken even while the screen can show nothing."""
        pipe = self.folder / "pipe"
        os.mkfifo(pipe)
        screen, terminal = pty.openpty()
        termios.tcsetwinsize(terminal, ROWS_AND_COLUMNS)
        if not is_read:
            termios.tcflow(terminal, termios.TCOOFF)
        reader = threading.Thread(target=discard, args=[screen], daemon=True)
        reader.start()
        words: list[str | Path] = [self.sinckit, command, pipe]
        with subprocess.Popen(
            words, stdin=terminal, stdout=terminal, start_new_session=True
        ) as program:
            try:
                seconds = self.feed(pipe)
            finally:
                termios.tcflow(terminal, termios.TCOON)
                program.terminate()
        os.close(terminal)
        reader.join()
        os.close(screen)
        pipe.unlink()
        if program.returncode != 0:
            sys.exit(f"{command} ended with status {program.returncode}")
        return seconds

    def drawing(self) -> Iterator[Row]:
        ways = [("monitor", True), ("top", True), ("top", False)]
        # In turns, so that a busy moment does not fall on one of them.
        turns = [[self.intake(*way) for way in ways] for _ in range(self.runs)]
        headless, *screens = [statistics.median(map(float, way)) for way in zip(*turns)]
        for name, seconds in zip(["top", "top, stuck screen"], screens):
            shown = f"{seconds:.3f} s", f"monitor {headless:.3f} s"
            yield (name, *shown, *judge_cost(seconds / headless, DRAWING_TARGET))

    def peak(self, table: str, crowd: int) -> tuple[float, int]:
        """Megabytes, and the entries that it says it evicted."""
        self.gen(f"traffic:\n  - {CROWDS[table]}\n".replace("COUNT", str(crowd)), self.capture)
        kibibytes, state = self.folder / "peak", self.folder / "state.json"
        gnu_time: list[str | Path] = ["/usr/bin/time", "-f", "%M", "-o", kibibytes]
        timed(*gnu_time, self.sinckit, "monitor", self.capture, "--json", state)
        evicted = json.loads(state.read_text())["evicted"][table]
        if evicted != max(0, crowd - CAPACITY):
            sys.exit(f"of {crowd:,} {table}, monitor says that it evicted {evicted:,}")
        return int(kibibytes.read_text()) * 1024 / 1e6, evicted

    def memory(self, table: str) -> Iterator[Row]:
        peak, evicted = self.peak(table, self.packets)
        shown = f"memory, {self.packets:,}", f"{peak:.0f} MB", f"evicted {evicted:,}"
        yield (*shown, "", "none", "")
        crowd = LARGER_CROWD * self.packets
        larger, evicted = self.peak(table, crowd)
        shown = f"memory, {crowd:,}", f"{larger:.0f} MB", f"evicted {evicted:,}"
        yield (*shown, *judge_cost(larger / peak, GROWTH_TARGET))

    def measure(self) -> Iterator[Row]:
        yield from (("SINC", *row) for row in self.against_tshark(self.make_sinc()))
        yield from (("SINC", *row) for row in self.drawing())
        self.gen(REPORTS.replace("COUNT", str(self.packets)), self.capture)
        yield from (("reports", *row) for row in self.against_tshark(self.packets))
        for table in CROWDS:
            yield from ((table, *row) for row in self.memory(table))
