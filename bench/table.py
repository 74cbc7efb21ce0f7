"""Timing a command, and the table of results."""

import subprocess
import sys
import time
from collections.abc import Mapping
from pathlib import Path

Row = tuple[str, ...]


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


def outcome(is_met: bool) -> str:
    return "met" if is_met else "MISS"


def judge_ratio(ratio: float, target: int) -> Row:
    # Rounded down, so that a miss never looks like its target.
    shown = f"{int(ratio):,}x" if ratio >= 20 else f"{int(10 * ratio) / 10}x"
    return shown, f"{target:,}x", outcome(ratio >= target)


def show(*cells: str) -> None:
    widths = [9, 18, 16, 17, 7, 8, 6]
    print("|", " | ".join(map(str.ljust, cells, widths)), "|", flush=True)


def show_heading(subject: str) -> None:
    print(f"{subject}\n")
    show("Traffic", "Measure", "sinckit", "Against", "Ratio", "Target", "Result")
    show(*["---"] * 7)
