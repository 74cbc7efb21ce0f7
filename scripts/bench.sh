#!/usr/bin/env bash
# Measures against other tools; see docs/performance.md.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/tools.sh
source scripts/tools.sh

need tshark tshark tcpdump tcpdump /usr/bin/time time
need tcpreplay tcpreplay ip iproute2 capinfos wireshark-common
build_sinckit
cc -E -include isa-l/erasure_code.h - </dev/null &>/dev/null || install_packages libisal-dev

has_scapy() { "$1" -c 'import scapy' &>/dev/null; }
python=python3
if ! has_scapy "$python"; then
    # A packaged scapy belongs to the system's Python, which may not be the first on the PATH.
    python=/usr/bin/python3
    has_scapy "$python" || install_packages python3-scapy
fi
"$python" -B bench/run.py "$SINCKIT" "$@"
