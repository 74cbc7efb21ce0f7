"""Reed-Solomon encoding against ISA-L: the same stripe on one core, for speed and for bytes."""

import json
import random
import statistics
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from table import Row, outcome

DATA_CHUNKS = 6
PARITIES = 3
CHUNK_BYTES = 1024
REPEATS = 2_000_000
TARGET = 0.9


def output_of(*command: str | Path, given: bytes = b"") -> str:
    done = subprocess.run(command, input=given, capture_output=True, check=False)
    if done.returncode != 0:
        problem = done.stderr.decode(errors="replace")
        sys.exit(f"{command[0]} ended with status {done.returncode}:\n{problem}")
    return done.stdout.decode()


def build_ours() -> Path:
    target = ["--package", "sinckit-ops", "--example", "erasure_speed"]
    flags = ["--release", "--locked", "--message-format", "json-render-diagnostics"]
    messages = map(json.loads, output_of("cargo", "build", *target, *flags).splitlines())
    return Path([one["executable"] for one in messages if one.get("executable")][-1])


def build_isal(folder: Path) -> Path:
    program = folder / "isal"
    output_of("cc", "-O2", Path(__file__).with_suffix(".c"), "-o", program, "-lisal")
    return program


@dataclass(frozen=True)
class Encoding:
    bytes_per_second: float
    parities: str
    engine: str


def encode(program: Path, data: bytes) -> Encoding:
    counts = map(str, [DATA_CHUNKS, PARITIES, REPEATS])
    seconds, parities, engine = output_of(program, *counts, given=data).split()
    return Encoding(REPEATS * len(data) / float(seconds), parities, engine)


def measure(folder: Path, runs: int) -> Iterator[Row]:
    programs = build_ours(), build_isal(folder)
    stripes = [random.Random(run).randbytes(DATA_CHUNKS * CHUNK_BYTES) for run in range(runs)]
    # In turns, so that a busy moment of the machine hits both.
    pairs = [[encode(program, data) for program in programs] for data in stripes]
    for one, other in pairs:
        if one.parities != other.parities or len(one.parities) != 2 * PARITIES * CHUNK_BYTES:
            sys.exit("sinckit and ISA-L computed different parities")
    ours, theirs = (statistics.median(one.bytes_per_second for one in side) for side in zip(*pairs))
    # Rounded down, so that a miss never looks like its target.
    ratio = f"{int(100 * ours / theirs) / 100:.2f}x"
    yield (
        f"RS({DATA_CHUNKS},{PARITIES})",
        pairs[0][0].engine,
        f"{ours / 1e9:.1f} GB/s",
        f"ISA-L {theirs / 1e9:.1f} GB/s",
        ratio,
        f"{TARGET}x",
        outcome(ours >= TARGET * theirs),
    )
