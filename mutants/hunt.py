"""Tries each mutant with the tests that reach it, the likeliest and quickest first."""

import math
import os
import re
import signal
import subprocess
import tempfile
import threading
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

from build import Binary
from weave import Mutant

ENVIRONMENT = os.environ | {
    "RUST_BACKTRACE": "0",
    "SINCKIT_RUNS": "5",
    "PROPTEST_MAX_SHRINK_ITERS": "0",
    "PROPTEST_DISABLE_FAILURE_PERSISTENCE": "1",
}
# A test that needs more CPU time than this without a mutant is not used.
LONGEST_TEST = 3
LONGEST_START = 0.02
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


def run(binary: Binary, functions: list[str], most_seconds: int, settings: dict[str, str]) -> tuple[str | None, float]:
    """The first test that fails, crashes or runs out of CPU time, and the time that was taken."""
    limits = ["prlimit", f"--cpu={most_seconds}", f"--as={4 << 30}", "--core=0"]
    tests = subprocess.Popen(
        [*limits, binary.path, "--test-threads=1", "--exact", *functions],
        cwd=binary.folder,
        env=ENVIRONMENT | settings,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        process_group=0,
    )
    assert tests.stdout
    timer = threading.Timer(PATIENCE, os.killpg, (tests.pid, signal.SIGKILL))
    timer.start()
    with tests.stdout as lines:
        told = (re.match(rb"test (\S+) \.\.\. (?!ok|ignored)", line) for line in lines)
        failed = next((it[1].decode() for it in told if it), None)
    timer.cancel()
    if failed:
        os.killpg(tests.pid, signal.SIGKILL)
    _, tests.returncode, usage = os.wait4(tests.pid, 0)
    return failed, usage.ru_utime + usage.ru_stime


def functions_of(binary: Binary) -> list[str]:
    listing = subprocess.run([binary.path, "--list"], capture_output=True, text=True, check=True).stdout
    return [line.removesuffix(": test") for line in listing.splitlines() if line.endswith(": test")]


def survey(binary: Binary, function: str) -> Test | None:
    """Runs a test without a mutant, to see what it reaches. One that does not pass can prove nothing."""
    with tempfile.NamedTemporaryFile() as reached:
        failed, seconds = run(binary, [function], LONGEST_TEST, {"SINCKIT_REACHED": reached.name})
        sites = frozenset(map(int, Path(reached.name).read_text().split()))
    return Test(binary, function, seconds, sites) if not failed and seconds < LONGEST_TEST else None


class Hunter:
    def __init__(self, tests: list[Test], budget: float) -> None:
        self.tests = tests
        self.budget = budget
        # How often each test caught a mutant of each function.
        self.catches: Counter[tuple[str, str]] = Counter()
        # Tests of one program share a process, and so its start.
        self.start = {test.binary: test.seconds for test in sorted(tests, key=lambda test: -test.seconds)}

    def cost(self, test: Test) -> float:
        return test.seconds - min(self.start[test.binary], LONGEST_START) + 0.0005

    def plan(self, mutant: Mutant, hints: list[str]) -> list[list[Test]]:
        """The likeliest tests alone, then the others by their program, as far as the budget goes."""
        reaching = [test for test in self.tests if mutant.number >> 8 in test.sites]
        reaching.sort(key=lambda test: self.cost(test) / (1 + 20 * self.catches[mutant.function, test.name]))
        left, by_binary = self.budget, defaultdict(list)
        for test in reaching:
            left -= self.cost(test)
            if left < 0:
                break
            by_binary[test.binary].append(test)
        likeliest = [test for test in reaching if test.name in hints] or reaching[:1]
        return [*([test] for test in likeliest), *by_binary.values()]

    def catch(self, mutant: Mutant, hints: list[str]) -> str | None:
        """The name of a test that fails with this mutant. `hints` are those that did so before."""
        for tests in self.plan(mutant, hints):
            binary, functions = tests[0].binary, [test.function for test in tests]
            most_seconds = math.ceil(5 * sum(map(self.cost, tests)) + 0.5)
            if failed := run(binary, functions, most_seconds, {"SINCKIT_MUTANT": str(mutant.number)})[0]:
                self.catches[mutant.function, f"{binary.name} {failed}"] += 1
                return f"{binary.name} {failed}"
        return None
