#!/usr/bin/env bash
# Crafts traffic, and shows a correct switch passing and a faulty one caught.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/tools.sh
source scripts/tools.sh

fault=stale-slot
cause='left in the slot'
folder=target/demo

heading() { printf '\n== %s\n' "$*"; }

# Shows a command, runs it, and stops unless its exit status is $1.
expect_status() {
    local expected=$1 status=0
    shift
    printf '$ sinckit %s\n' "$*"
    "$SINCKIT" "$@" || status=$?
    ((status == expected)) || die "that should have ended with status $expected, not $status"
}

build_sinckit
mkdir -p "$folder"

heading "Craft traffic"
expect_status 0 gen examples/demo.yaml -o "$folder/in.pcapng"

heading "A correct switch passes"
expect_status 0 switch --in "$folder/in.pcapng" -o "$folder/good.pcapng"
expect_status 0 verify --in "$folder/in.pcapng" --out "$folder/good.pcapng"

heading "A faulty switch is caught"
expect_status 0 switch --in "$folder/in.pcapng" -o "$folder/bad.pcapng" --fault "$fault"
expect_status 1 verify --in "$folder/in.pcapng" --out "$folder/bad.pcapng" | tee "$folder/bad.txt"
grep -q "$cause" "$folder/bad.txt" || die "the report should have said \"$cause\""

heading "Both verdicts are as they should be"
printf 'The captures are in %s, and the program is %s\n' "$folder" "${SINCKIT#"$PWD"/}"
