"""Trains and scores the latency predictor and runs the closed loop, all simulated.

It rewrites the tables and the plot of docs/latency.md.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import calibration
import tenants
from tenants import Fabric

ROOT = Path(__file__).resolve().parent.parent
PAGE = ROOT / "docs" / "latency.md"
PLOT = ROOT / "docs" / "latency-calibration.svg"
BUILT_IN = ROOT / "latency" / "src" / "predict" / "built-in.yaml"
FIRST_UNSEEN_SEED = 1001
BASELINES = ["persists", "queue", "persists_calibrated", "queue_calibrated"]

Json = dict[str, Any]


@dataclass(frozen=True)
class Bench:
    sinckit: Path
    folder: Path
    pool: ThreadPoolExecutor

    def run(self, *words: str | Path, given: object = None) -> str:
        text, command = json.dumps(given), [self.sinckit, *words]
        done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            sys.exit(f"sinckit {words[0]} failed:\n{done.stdout}{done.stderr}")
        return done.stdout

    def record(self, fabric: Fabric, seeds: range) -> list[Path]:
        """What the collector's link carries."""

        def one(seed: int) -> Path:
            capture = self.folder / f"{fabric.name} {seed}.pcapng"
            self.run("sim", "-", "-o", capture, given=tenants.scenario(fabric, seed))
            return capture

        return list(self.pool.map(one, seeds))

    def latency(self, action: str, *words: str | Path) -> str:
        return self.run("latency", action, "--cluster", "-", *words, given=tenants.CONTROLLER)

    def score(self, model: Path, captures: list[Path], training: list[Path]) -> Json:
        tuning = [f"--tune-on={capture}" for capture in training]
        text = self.latency("score", *captures, "--model", model, *tuning, "--json=-")
        return dict(json.loads(text))

    def loop(self, fabric: Fabric, seeds: range, placement: str) -> list[Json]:
        def one(seed: int) -> Json:
            scenario = tenants.with_jobs(fabric, seed, placement)
            return dict(json.loads(self.run("sim", "-", "--json=-", given=scenario)))

        return list(self.pool.map(one, seeds))


def markdown(heading: list[str], rows: Iterable[list[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in [heading, ["---"] * len(heading), *rows])


def score_row(name: str, line: Json) -> list[str]:
    brier = line["brier"]
    others = [f"{brier[one]:.4f} ({1 - brier['model'] / brier[one]:.0%})" for one in BASELINES]
    share = line["exceeded"] / line["forecasts"]
    return [name, f"{line['forecasts']:,}", f"{share:.1%}", f"{brier['model']:.4f}", *others]


def predictor(bench: Bench, training_seeds: range, seeds: range) -> tuple[str, str]:
    """The table and the plot."""
    training = [one for each in tenants.TRAINED_ON for one in bench.record(each, training_seeds)]
    unseen = {fabric.name: bench.record(fabric, seeds) for fabric in tenants.UNSEEN}
    model = bench.folder / "model.yaml"
    bench.latency("train", *training, "--from-scratch", "-o", model)
    sets = [[one for captures in unseen.values() for one in captures], *unseen.values()]
    whole, *parts = bench.pool.map(lambda captures: bench.score(model, captures, training), sets)
    rows = [score_row("**All**", whole["all"])]
    rows += [score_row(f"above {line['threshold']}", line) for line in whole["thresholds"]]
    rows += [score_row(name, part["all"]) for name, part in zip(unseen, parts)]
    heading = ["Simulated", "Forecasts", "Exceeded", "Model", "Persists", "Queue"]
    curves = {
        f"above {line['threshold']}": [calibration.Bin(**one) for one in line["calibration"]]
        for line in whole["thresholds"]
    }
    return (
        markdown([*heading, "Persists, calibrated", "Queue, calibrated"], rows),
        calibration.draw("Simulated: forecasts on fabrics and seeds not trained on", curves),
    )


def loop_row(name: str, blind: list[Json], heedful: list[Json]) -> list[str]:
    def times(runs: list[Json], job: str, which: str) -> list[float]:
        jobs = [one for run in runs for one in run["jobs"] if one["name"] == job]
        return [one["transfers"]["completion_ns"][which] / 1000 for one in jobs]

    def change(job: str, which: str) -> str:
        before, after = (statistics.mean(times(runs, job, which)) for runs in (blind, heedful))
        return f"{before:.0f} → {after:.0f}"

    pairs = list(zip(times(blind, "solver", "p99"), times(heedful, "solver", "p99")))
    others = ([run["hpc"]["placed"][1] for run in runs] for runs in (blind, heedful))
    alike = sum(before == after for before, after in zip(*others))
    return [
        name,
        change("solver", "p99"),
        f"{sum(after < before for before, after in pairs)} of {len(pairs)}",
        change("solver", "mean"),
        f"{statistics.mean(run['hpc']['moves'][0] for run in heedful):.1f}",
        f"{alike} of {len(pairs)}",
        change("batch", "p99"),
    ]


def closed_loop(bench: Bench, seeds: range) -> str:
    blind, heedful = (
        [bench.loop(fabric, seeds, placement) for fabric in tenants.UNSEEN]
        for placement in ("blind", "least-risky")
    )
    rows = [loop_row("**All**", sum(blind, []), sum(heedful, []))]
    rows += [loop_row(fabric.name, *runs) for fabric, *runs in zip(tenants.UNSEEN, blind, heedful)]
    sensitive = ["Sensitive p99, µs", "Runs with a lower p99", "Sensitive mean, µs"]
    others = ["Runs with others placed alike", "Others' p99, µs"]
    return markdown(["Simulated", *sensitive, "Moves in a run", *others], rows)


def between_marks(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?<=<!-- {name} -->\n).*(?=<!-- end of {name} -->)", re.DOTALL)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sinckit", type=Path, help="the program to run")
    parser.add_argument("--seeds", type=int, default=8, help="for each fabric that is scored")
    parser.add_argument("--training-seeds", type=int, default=12, help="for each one trained on")
    parser.add_argument("--adopt", action="store_true", help="replace the built-in model")
    args = parser.parse_args()
    if args.seeds < 1 or not 1 <= args.training_seeds < FIRST_UNSEEN_SEED:
        parser.error(f"--seeds is above 0, and --training-seeds from 1 to {FIRST_UNSEEN_SEED - 1}")
    page = PAGE.read_text(encoding="utf-8")
    if not all(between_marks(name).search(page) for name in ("scores", "loop")):
        sys.exit(f"{PAGE} has lost the comments that mark its tables")

    seeds = range(FIRST_UNSEEN_SEED, FIRST_UNSEEN_SEED + args.seeds)
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
        bench = Bench(args.sinckit.resolve(), Path(folder), pool)
        scores, plot = predictor(bench, range(1, args.training_seeds + 1), seeds)
        print(scores, flush=True)
        if args.adopt:
            BUILT_IN.write_bytes((bench.folder / "model.yaml").read_bytes())
            print("The closed loop uses the built-in model, so build and run this again.")
            return
        loop = closed_loop(bench, seeds)
        print(loop, end="")
    page = between_marks("scores").sub(lambda _: scores, page)
    PAGE.write_text(between_marks("loop").sub(lambda _: loop, page), encoding="utf-8")
    PLOT.write_text(plot, encoding="utf-8")


if __name__ == "__main__":
    main()
