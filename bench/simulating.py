"""The simulator on a fat tree of 1,024 hosts: its speed, its memory, and how its time grows."""

import json
import statistics
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from table import Row, outcome, repeated, timed

HOSTS = 1024
HOPS_TARGET = 2_000_000
MEMORY_TARGET_MB = 1000
MORE_ROUNDS = 4
# By how much the time of a hop may grow with the traffic.
GROWTH_TARGET = 1.25

# Flows that collide, flows that wait for each other, and very many short ones.
TRAFFIC = {
    "pairs": ["permutation: {bytes: 1MB, rounds: ROUNDS}"],
    "10 rings": [f"all_reduce: {{hosts: 'h*{n}', bytes: 1MB, rounds: ROUNDS}}" for n in range(10)],
    "all-all": ["all_to_all: {bytes: 1KiB, rounds: ROUNDS}"],
}


@dataclass(frozen=True)
class Run:
    hops: int
    seconds: float
    megabytes: float


def simulate(sinckit: Path, folder: Path, name: str, rounds: int) -> Run:
    scenario, figures, usage = folder / "fabric.yaml", folder / "figures.json", folder / "usage"
    scenario.write_text(
        "fabric: {fat_tree: {k: 16}, rate: 100Gbps}\n"
        "setup: {congestion: {pfc: {}}}\n"
        f"traffic: [{', '.join(TRAFFIC[name])}]\n".replace("ROUNDS", str(rounds))
    )
    gnu_time: list[str | Path] = ["/usr/bin/time", "-f", "%U %S %M", "-o", usage]
    timed(*gnu_time, sinckit, "sim", scenario, "--json", figures)
    user, system, kibibytes = map(float, usage.read_text().split())
    return Run(json.loads(figures.read_text())["hops"], user + system, kibibytes * 1024 / 1e6)


def measure(sinckit: Path, folder: Path, runs: int) -> Iterator[Row]:
    for name in TRAFFIC:
        short = repeated(runs, partial(simulate, sinckit, folder, name, 1))
        long = simulate(sinckit, folder, name, MORE_ROUNDS)
        hops, seconds = short[0].hops, statistics.median(run.seconds for run in short)
        speed, peak = hops / seconds, max(run.megabytes for run in [*short, long])
        growth = long.seconds / long.hops * speed
        # Rounded down, so that a miss never looks like its target.
        shown = f"{int(speed / 1e4) / 100:.2f} M hops/s"
        fast = f"{HOPS_TARGET / 1e6:.0f} M", outcome(speed >= HOPS_TARGET)
        yield (name, f"{hops / 1e6:.1f} M hops", shown, "", "", *fast)
        yield (
            name,
            f"{long.hops / hops:.1f}x the hops",
            f"{long.seconds:.1f} s",
            f"{seconds:.1f} s",
            f"{long.seconds / seconds:.1f}x",
            f"< {GROWTH_TARGET * long.hops / hops:.1f}x",
            outcome(growth < GROWTH_TARGET),
        )
        small = "< 1 GB", outcome(peak < MEMORY_TARGET_MB)
        yield (name, "memory", f"{peak:.0f} MB", "", "", *small)
