"""Tries each mutant with the tests that reach it, the likeliest and quickest first."""

import math
import os
import signal
import subprocess
import tempfile
import threading
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from build import Binary
from weave import Mutant

SETTINGS = {
    "RUST_BACKTRACE": "0",
    "SINCKIT_RUNS": "20",
    "PROPTEST_MAX_SHRINK_ITERS": "0",
    "PROPTEST_DISABLE_FAILURE_PERSISTENCE": "1",
}
# A test that needs more CPU time than this without a mutant is not used.
LONGEST_TEST = 3
# For a mutant that waits for ever without using the CPU.
PATIENCE = 60


@dataclass(frozen=True)
class Test:
    binary: Binary
    function: str
    seconds: float
    sites: frozenset[int]

    @property
    def name(self) -> str:
        return f"{self.binary.name} {self.function}"


def run(binary: Binary, function: str, most_seconds: int, settings: dict[str, str]) -> tuple[bool, float]:
    """Whether the test passed within so much CPU time, and how much it took."""
    limits = ["prlimit", f"--cpu={most_seconds}", f"--as={4 << 30}", "--core=0"]
    test = subprocess.Popen(
        [*limits, binary.path, "--exact", function],
        cwd=binary.folder,
        env=os.environ | SETTINGS | settings,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        process_group=0,
    )
    timer = threading.Timer(PATIENCE, os.killpg, (test.pid, signal.SIGKILL))
    timer.start()
    _, test.returncode, usage = os.wait4(test.pid, 0)
    timer.cancel()
    return test.returncode == 0, usage.ru_utime + usage.ru_stime


def functions_of(binary: Binary) -> list[str]:
    listing = subprocess.run([binary.path, "--list"], capture_output=True, text=True, check=True).stdout
    return [line.removesuffix(": test") for line in listing.splitlines() if line.endswith(": test")]


def survey(binary: Binary, function: str) -> Test | None:
    """Runs a test without a mutant, to see what it reaches. One that does not pass can prove nothing."""
    with tempfile.NamedTemporaryFile() as reached:
        passes, seconds = run(binary, function, LONGEST_TEST, {"SINCKIT_REACHED": reached.name})
        sites = frozenset(map(int, Path(reached.name).read_text().split()))
    return Test(binary, function, seconds, sites) if passes and seconds < LONGEST_TEST else None


class Hunter:
    def __init__(self, tests: list[Test], budget: float) -> None:
        self.tests = sorted(tests, key=lambda test: test.seconds)
        self.budget = budget
        # How often each test caught a mutant of each function.
        self.catches: defaultdict[tuple[str, str], int] = defaultdict(int)

    def catch(self, mutant: Mutant, hints: list[str]) -> str | None:
        """The name of a test that fails with this mutant. `hints` are those that did so before."""
        reaching = [test for test in self.tests if mutant.number >> 8 in test.sites]
        reaching.sort(
            key=lambda test: (
                test.name not in hints,
                test.seconds / (1 + 20 * self.catches[mutant.function, test.name]),
            )
        )
        left = self.budget
        for test in reaching:
            if test.seconds > left and test.name not in hints:
                continue
            left -= test.seconds
            most_seconds = math.ceil(5 * test.seconds + 0.5)
            if not run(test.binary, test.function, most_seconds, {"SINCKIT_MUTANT": str(mutant.number)})[0]:
                self.catches[mutant.function, test.name] += 1
                return test.name
        return None
