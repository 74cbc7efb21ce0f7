#!/usr/bin/env bash
# Retakes docs/report.png: the page of a faulty switch, in headless Chromium.
# Set SINCKIT to a program that is already built to save building one.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/tools.sh
source scripts/tools.sh

need chromium chromium pngquant pngquant
[[ -n ${SINCKIT:-} ]] || build_sinckit
SINCKIT=$(realpath "$SINCKIT")
picture=$PWD/docs/report.png
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

echo 'traffic: [reduce: {group: 7, rounds: 200, elements: 8}, sequencer: {group: 8}]' >scenario.yaml
"$SINCKIT" gen scenario.yaml -o in.pcapng
"$SINCKIT" switch --in in.pcapng -o out.pcapng --fault stale-slot
"$SINCKIT" verify --in in.pcapng --out out.pcapng --device 'Acme X1' --html page.html >/dev/null || (($? == 1))

flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --user-data-dir="$folder/browser")
((EUID != 0)) || flags+=(--no-sandbox)
chromium "${flags[@]}" --hide-scrollbars --window-size=1120,910 --screenshot=page.png "file://$folder/page.html" 2>/dev/null
pngquant --force --strip --nofs 64 --output "$picture" page.png
say "Wrote docs/report.png"
