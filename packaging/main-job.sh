#!/usr/bin/env bash
# Runs the main job with program $1 on scenario $2, in an empty folder: a correct switch must pass,
# and a faulty one must fail.
set -euo pipefail
sinckit=$1 scenario=$2
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

# expect STATUS PATTERN ARGUMENT...
expect() {
    local status=0
    "$sinckit" "${@:3}" >log 2>&1 || status=$?
    ((status == $1)) && { [[ -z $2 ]] || grep -q -e "$2" log; } && return
    cat log >&2
    echo "error: $sinckit ${*:3} ended with $status; expected $1${2:+ and \"$2\"}" >&2
    exit 1
}

expect 0 '' gen "$scenario" -o in.pcapng
expect 0 '' switch --in in.pcapng -o good.pcapng
expect 0 '"verdict": *"pass"' verify --in in.pcapng --out good.pcapng --json -
expect 0 '' switch --in in.pcapng -o bad.pcapng --fault stale-slot
expect 1 'was left in the slot' verify --in in.pcapng --out bad.pcapng
# These read what the crates embed.
expect 0 'modules\["main"\]' dissector
expect 0 '' test --case 'sum-*'
