#!/usr/bin/env bash
# Checks the format, runs the linters, then runs every test.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/tools.sh
source scripts/tools.sh

need tshark tshark luacheck lua-check shellcheck shellcheck mypy mypy
need_rust
need_rust_linters

set -x
cargo fmt --all --check
cargo clippy --workspace --all-targets --locked -- -D warnings
shellcheck .ci/run scripts/*.sh
luacheck --quiet --config dissector/lua/.luacheckrc dissector/lua
mypy --strict --cache-dir target/mypy --ignore-missing-imports --follow-imports skip bench
cargo test --workspace --locked
