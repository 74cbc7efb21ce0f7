#!/usr/bin/env bash
# Remakes captures/ from its manifest and scenarios, and checks each verdict.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/tools.sh
source scripts/tools.sh

need_rust
need_libpcap
SINCKIT_CAPTURES=rebuild cargo test --workspace --locked --features libpcap --test golden --test reports
