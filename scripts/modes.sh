#!/usr/bin/env bash
# Simulates the five congestion modes, and rewrites the table and the plot of docs/sim.md.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/tools.sh
source scripts/tools.sh

need python3 python3
build_sinckit
python3 -B bench/modes.py "$SINCKIT" "$@"
