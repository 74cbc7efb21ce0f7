"""Measures `decode` against tshark and tcpdump, and what the plugin costs tshark."""

import filecmp
import os
import statistics
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from table import Row, against_capinfos, judge_cost, judge_ratio, timed
from workloads import WORKLOADS

FRAMES = 250_000
# A report has three times the headers, and takes tshark that much longer or more.
FRAMES_PER_REPORT = 5
# capinfos needs so many times the frames, of either kind, or its start-up is most of its time.
MORE_TO_COUNT = 8
COLUMNS_TARGET = 100
COUNTING_TARGET = 2
SUMMARY_TARGET = 5
PLUGIN_TARGET = 2

SINC_FIELDS = ["frame.number", "sinc.done", "sinc.group", "sinc.source", "sinc.seq", "sinc.op"]
INT_FIELDS = ["frame.number", "p4report.seq", "p4int.hop.node_id", "p4int.hop.latency"]
# For tshark without the plugin, which knows none of those.
UDP_FIELDS = ["frame.number", "udp.srcport", "udp.dstport", "udp.length"]

REPORTS = """traffic:
  - packet:
      headers: [ip, udp, report, ethernet, ip, udp, {int: {hops: 3, bitmap: 0xF000}}]
      payload: 16
      count: COUNT
      fields: {p4report.seq: {increment: {start: 0}}, p4int.hop.latency: random}
"""


def columns(fields: list[str]) -> list[str]:
    return [word for field in fields for word in ("-e", field)]


@dataclass(frozen=True)
class Decoding:
    sinckit: Path
    folder: Path
    frames: int
    runs: int

    @property
    def capture(self) -> Path:
        return self.folder / "decode.pcapng"

    @property
    def reports(self) -> int:
        return self.frames // FRAMES_PER_REPORT

    def gen(self, scenario: str, capture: Path) -> None:
        path = self.folder / "scenario.yaml"
        path.write_text(scenario)
        timed(self.sinckit, "gen", path, "-o", capture)

    def make_sinc(self, frames: int) -> None:
        """Requests and their results, so that the plugin has pairs to link."""
        requests, results = self.folder / "requests.pcapng", self.folder / "results.pcapng"
        workload = next(each for each in WORKLOADS if each.is_sum and each.loopback)
        self.gen(workload.scenario(frames // 2), requests)
        timed(self.sinckit, "switch", "--in", requests, "-o", results)
        timed("mergecap", "-w", self.capture, requests, results)

    def make_reports(self, frames: int) -> None:
        self.gen(REPORTS.replace("COUNT", str(frames)), self.capture)

    def run(self, *command: str | Path, output: Path = Path(os.devnull)) -> float:
        # An empty home keeps an installed plugin, and the user's preferences, out of tshark.
        env = {"PATH": os.environ["PATH"], "HOME": str(self.folder)}
        with output.open("wb") as file:
            return timed(*command, stdout=file.fileno(), env=env)

    def median(self, *command: str | Path, output: Path = Path(os.devnull)) -> float:
        return statistics.median(self.run(*command, output=output) for _ in range(self.runs))

    def against_others(self, fields: list[str]) -> Iterator[Row]:
        plugin = self.folder / "sinckit.lua"
        timed(self.sinckit, "dissector", "-o", plugin)
        os.sync()
        decode: list[str | Path] = [self.sinckit, "decode", self.capture]
        plain: list[str | Path] = ["tshark", "-n", "-r", self.capture]
        extended = [*plain, "-X", f"lua_script:{plugin}"]

        our_file, their_file = self.folder / "decode.tsv", self.folder / "tshark.tsv"
        ours = self.median(*decode, *columns(fields), output=our_file)
        theirs = self.run(*extended, "-T", "fields", *columns(fields), output=their_file)
        if not filecmp.cmp(our_file, their_file, shallow=False):
            sys.exit("decode and the plugin printed different columns")
        if not all(our_file.read_text().splitlines()[-1].split("\t")):
            sys.exit("a column is empty")
        shown = f"{ours:.3f} s", f"plugin {theirs:.2f} s"
        yield ("decode -e", *shown, *judge_ratio(theirs / ours, COLUMNS_TARGET))

        ours, tcpdump = self.median(*decode), self.median("tcpdump", "-n", "-r", self.capture)
        shown = f"{ours:.3f} s", f"tcpdump {tcpdump:.3f} s"
        yield ("decode, lines", *shown, *judge_ratio(tcpdump / ours, SUMMARY_TARGET))

        without = self.run(*plain, "-T", "fields", *columns(UDP_FIELDS), output=their_file)
        yield ("plugin, -e", *judge_plugin(theirs, without))
        yield ("plugin, lines", *judge_plugin(self.run(*extended), self.run(*plain)))

    def against_counting(self, fields: list[str]) -> Row:
        os.sync()
        decode = partial(self.run, self.sinckit, "decode", self.capture, *columns(fields))
        return "decode -e", *against_capinfos(decode, [self.capture], self.runs, COUNTING_TARGET)

    def measure(self) -> Iterator[Row]:
        for name, make, frames, fields in [
            ("SINC", self.make_sinc, self.frames, SINC_FIELDS),
            ("reports", self.make_reports, self.reports, INT_FIELDS),
        ]:
            make(frames)
            yield from ((name, *row) for row in self.against_others(fields))
            make(MORE_TO_COUNT * self.frames)
            yield (name, *self.against_counting(fields))


def judge_plugin(seconds: float, without: float) -> Row:
    shown = f"{seconds:.2f} s", f"without {without:.2f} s"
    return (*shown, *judge_cost(seconds / without, PLUGIN_TARGET))
