"""Simulates the five congestion modes, and rewrites the table and the plot of docs/sim.md."""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from plot import Panel, Spread, draw

ROOT = Path(__file__).resolve().parent.parent
PAGE = ROOT / "docs" / "sim.md"
PLOT = ROOT / "docs" / "sim-modes.svg"
TABLE = re.compile(r"(?<=<!-- modes -->\n).*(?=<!-- end of modes -->)", re.DOTALL)

SCENARIOS = ["in-network", "incast", "both"]
MODES = ["ecmp", "cc", "ar", "uncoordinated", "coordinated"]
MEASURES = ["Goodput, Gbps", "Completion, ms", "Mean flow, ms", "Reordered, %"]

Results = dict[tuple[str, str], list[Spread]]


def simulate(sinckit: Path, scenario: str, mode: str, seed: int) -> list[float]:
    """One value for each of the measures."""
    file = ROOT / "examples" / "sim" / f"{scenario}.yaml"
    flags = ["--mode", mode, "--seed", str(seed), "--json", "-"]
    done = subprocess.run([sinckit, "sim", file, *flags], capture_output=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{scenario}, {mode}, seed {seed}:\n{done.stderr.decode(errors='replace')}")
    summary = json.loads(done.stdout)
    flows = summary["transfers"]
    return [
        summary["goodput_bps"] / 1e9,
        summary["completion_ns"] / 1e6,
        flows["completion_ns"]["mean"] / 1e6,
        100 * flows["reordered"] / flows["packets"],
    ]


def compare(sinckit: Path, seeds: range) -> Results:
    cases = [(scenario, mode) for scenario in SCENARIOS for mode in MODES]

    def spreads(case: tuple[str, str]) -> list[Spread]:
        runs = [simulate(sinckit, *case, seed) for seed in seeds]
        return [Spread(min(each), statistics.mean(each), max(each)) for each in zip(*runs)]

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return dict(zip(cases, pool.map(spreads, cases)))


def table(results: Results, caption: str) -> str:
    rows = [["Congestion", "Mode", *MEASURES], ["---"] * (2 + len(MEASURES))]
    for (scenario, mode), spreads in results.items():
        cells = [f"{one.mean:.1f} ({one.least:.1f} to {one.most:.1f})" for one in spreads]
        rows.append([scenario if mode == MODES[0] else "", f"`{mode}`", *cells])
    return f"{caption}\n\n" + "".join(f"| {' | '.join(row)} |\n" for row in rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sinckit", type=Path, help="the program to run")
    parser.add_argument("--seeds", type=int, default=10, help="for each scenario and mode")
    args = parser.parse_args()
    if args.seeds < 1:
        parser.error("--seeds must be above 0")
    if not TABLE.search(PAGE.read_text(encoding="utf-8")):
        sys.exit(f"{PAGE} has lost the comments that mark its table")

    results = compare(args.sinckit.resolve(), range(1, args.seeds + 1))
    caption = f"Simulated, not measured: the mean and the range of {args.seeds} seeds."
    panels = [
        [
            Panel(scenario, measure, {mode: results[scenario, mode][column] for mode in MODES})
            for column, measure in enumerate(MEASURES)
        ]
        for scenario in SCENARIOS
    ]
    text = table(results, caption)
    PLOT.write_text(draw(caption, panels), encoding="utf-8")
    PAGE.write_text(TABLE.sub(lambda _: text, PAGE.read_text(encoding="utf-8")), encoding="utf-8")
    print(text, end="")


if __name__ == "__main__":
    main()
