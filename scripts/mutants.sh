#!/usr/bin/env bash
# Changes the code in small ways, and counts how many of the changes a test notices.
# Usage: scripts/mutants.sh [ops|verify]...
# MATCH picks mutants by a pattern. BUDGET is the seconds of tests for each.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/tools.sh
source scripts/tools.sh
# shellcheck source=scripts/python.sh
source scripts/python.sh

work=${CARGO_TARGET_DIR:-target}/mutants
(($#)) || set -- ops verify
need git git prlimit util-linux
need_rust
need_python_packages "$work/python" mutants/requirements.txt
PATH=$(realpath "$work")/bin:$PATH
have cargo-mutants || cargo install --locked --version 27.1.0 --root "$work" cargo-mutants

failed=0
for crate; do
    "$work/python/bin/python" -B mutants/run.py "$crate" "$work" --match "${MATCH:-}" --budget "${BUDGET:-10}" || failed=1
done
exit $failed
