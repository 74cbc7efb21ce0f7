"""Tries the mutants that cargo-mutants lists for one crate, and fails if too few are caught."""

import argparse
import json
import os
import platform
import re
import shutil
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from build import build_tests, weave
from hunt import Hunter, functions_of, survey
from weave import Mutant

GOAL = 0.95
# Tests that need no network and no clock, so that a failure can only be the mutant's.
OF_VERIFY = "rules conformance fabric properties evidence reports shards verify verify_int monitor judged"
TESTS = {
    "ops": ["--package", "sinckit-ops", "--tests"],
    "verify": ["--workspace", *(flag for name in OF_VERIFY.split() for flag in ("--test", name))],
}


def copy_sources(copy: Path) -> None:
    listing = subprocess.run(
        ["git", "ls-files", "-coz", "--exclude-standard"], capture_output=True, text=True, check=True
    )
    shutil.rmtree(copy, ignore_errors=True)
    for file in filter(os.path.isfile, listing.stdout.split("\0")):
        (copy / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(file, copy / file)


def without_place(mutant: Mutant) -> str:
    return re.sub(r":\d+:\d+", "", mutant.name)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("crate", choices=TESTS)
    parser.add_argument("work", type=Path, help="for the woven copy, its build and the results")
    parser.add_argument("--budget", type=float, default=10, help="seconds of tests for each mutant")
    parser.add_argument("--match", default="", help="only the mutants whose names match this pattern")
    arguments = parser.parse_args()
    crate, work = arguments.crate, arguments.work.resolve()
    os.environ["CARGO_TARGET_DIR"] = str(work / "target")

    listing = ["cargo", "mutants", "--list", "--json", "--package", f"sinckit-{crate}", "--re", arguments.match]
    # The kernels of another processor are not even compiled.
    listing += ["--exclude", "neon.rs" if platform.machine() == "x86_64" else "x86.rs"]
    listed = json.loads(subprocess.run(listing, stdout=subprocess.PIPE, check=True).stdout)
    copy_sources(work / "copy")
    mutants = weave(work / "copy", crate, listed)
    woven = [mutant for mutant in mutants if not mutant.left_out]
    if not woven:
        sys.exit(f"error: {crate} has no such mutant")
    binaries = build_tests(work / "copy", TESTS[crate])

    hints_file = work / f"{crate}-caught-by.json"
    hints: dict[str, list[str]] = json.loads(hints_file.read_text()) if hints_file.exists() else {}
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        surveys = [pool.submit(survey, binary, function) for binary in binaries for function in functions_of(binary)]
        hunter = Hunter([test for it in surveys if (test := it.result())], arguments.budget)
        catchers = list(pool.map(lambda mutant: hunter.catch(mutant, hints.get(without_place(mutant), [])), woven))

    for mutant, catcher in zip(woven, catchers):
        if catcher and catcher not in hints.setdefault(without_place(mutant), []):
            hints[without_place(mutant)].append(catcher)
    hints_file.write_text(json.dumps(hints))
    missed = [mutant.name for mutant, catcher in zip(woven, catchers) if not catcher]
    missed_file = work / f"{crate}-missed.txt"
    missed_file.write_text("".join(f"{name}\n" for name in missed))
    left_out = Counter(mutant.left_out for mutant in mutants)
    share = 1 - len(missed) / len(woven)
    print(f"{crate}: {len(woven) - len(missed)} of {len(woven)} caught ({share:.1%}), by {len(hunter.tests)} tests")
    print(
        f"{left_out['unviable']} more do not compile, and {left_out['not woven']} were not tried. The missed ones are in {missed_file}"
    )
    return int(share < GOAL)


if __name__ == "__main__":
    sys.exit(main())
