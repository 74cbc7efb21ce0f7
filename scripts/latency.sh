#!/usr/bin/env bash
# Scores the latency predictor and the closed loop in the simulator; see docs/latency.md.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/tools.sh
source scripts/tools.sh

need python3 python3
build_sinckit
python3 -B bench/latency.py "$SINCKIT" "$@"
