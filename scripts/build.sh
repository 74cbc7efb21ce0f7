#!/usr/bin/env bash
# Builds the program.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/tools.sh
source scripts/tools.sh

build_sinckit
say "Built $SINCKIT"
