"""Timing a command, and the table of results."""

import math
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

Row = tuple[str, ...]
Figure = TypeVar("Figure")

# A long run evens out the machine's moods by itself, so fewer of those are enough.
FEWEST_RUNS = 3
ENOUGH_SECONDS = 10


def timed(
    *command: str | Path, stdout: int = subprocess.PIPE, env: Mapping[str, str] | None = None
) -> float:
    """The seconds that a command takes. It must succeed."""
    start = time.perf_counter()
    done = subprocess.run(
        command, stdout=stdout, stderr=subprocess.PIPE, env=env, text=True, check=False
    )
    seconds = time.perf_counter() - start
    if done.returncode != 0:
        line = " ".join(map(str, command))
        sys.exit(f"{line} ended with status {done.returncode}:\n{done.stdout or ''}{done.stderr}")
    return seconds


def repeated(runs: int, measure: Callable[[], Figure]) -> list[Figure]:
    start = time.perf_counter()
    figures = [measure() for _ in range(min(runs, FEWEST_RUNS))]
    if time.perf_counter() - start < ENOUGH_SECONDS:
        figures += [measure() for _ in range(runs - FEWEST_RUNS)]
    return figures


def outcome(is_met: bool) -> str:
    return "met" if is_met else "MISS"


def judge_ratio(ratio: float, target: int) -> Row:
    # Rounded down, so that a miss never looks like its target.
    shown = f"{int(ratio):,}x" if ratio >= 20 else f"{int(10 * ratio) / 10}x"
    return shown, f"{target:,}x", outcome(ratio >= target)


def judge_cost(ratio: float, target: float) -> Row:
    # Rounded up, for the same reason.
    return f"{math.ceil(100 * ratio) / 100:.2f}x", f"<= {target}x", outcome(ratio <= target)


def against_capinfos(ours: Callable[[], float], files: list[Path], runs: int, target: int) -> Row:
    """It only counts packets. In turns, so that a busy moment of the machine hits both."""
    turns = repeated(runs, lambda: (ours(), timed("capinfos", "-c", *files)))
    own, theirs = (float(statistics.median(side)) for side in zip(*turns))
    return f"{own:.3f} s", f"capinfos {theirs:.3f} s", *judge_cost(own / theirs, target)


def show(*cells: str) -> None:
    widths = [9, 18, 16, 17, 7, 8, 6]
    print("|", " | ".join(map(str.ljust, cells, widths)), "|", flush=True)


def show_heading(subject: str) -> None:
    print(f"{subject}\n")
    show("Traffic", "Measure", "sinckit", "Against", "Ratio", "Target", "Result")
    show(*["---"] * 7)
