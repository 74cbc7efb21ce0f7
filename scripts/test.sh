#!/usr/bin/env bash
# Checks the format, runs the linters, then runs every test.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/tools.sh
source scripts/tools.sh
# shellcheck source=scripts/python.sh
source scripts/python.sh

need tshark tshark tcprewrite tcpreplay luacheck lua-check shellcheck shellcheck mypy mypy zstd zstd lz4 lz4
have chromium-browser || have google-chrome || need chromium chromium
need_libpcap
need_schema_validator
need_python_packages target/snappi tests/otg/requirements.txt
export SINCKIT_SNAPPI=$PWD/target/snappi/bin/python
if [[ $OSTYPE == linux* ]] && unshare --net true 2>/dev/null; then
    PATH=$PATH:/usr/sbin:/sbin
    need python3 python3 ip iproute2 tcpdump tcpdump ethtool ethtool ovs-vswitchd openvswitch-switch
    need mpirun openmpi-bin
else
    skipped="Skipped the tests on veth pairs: network namespaces cannot be made here (they need Linux, and root)."
fi
need_rust
need_rust_linters

set -x
cargo fmt --all --check
rustfmt --edition 2024 --check fuzz/src/main.rs mutants/switch.rs
cargo clippy --workspace --all-targets --locked --features libpcap -- -D warnings
cargo clippy --locked -- -D warnings
shellcheck .ci/run fuzz/*.sh scripts/*.sh packaging/*.sh
luacheck --quiet --config dissector/lua/.luacheckrc dissector/lua
luacheck --quiet --config packaging/.luacheckrc packaging
mypy --strict --cache-dir target/mypy --ignore-missing-imports --follow-imports skip bench tests/live/*.py tests/package/*.py tests/otg/*.py
mypy --strict --cache-dir target/mypy --ignore-missing-imports mutants
cargo test --workspace --locked --features libpcap
set +x
[[ -z ${skipped:-} ]] || say "$skipped"
