#!/usr/bin/env bash
# Retakes docs/top.png: `sinckit top --demo` at its end, in a real terminal on a virtual screen.
# Set SINCKIT to a program that is already built to save building one.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/tools.sh
source scripts/tools.sh
# shellcheck source=scripts/virtual-screen.sh
source scripts/virtual-screen.sh

need xterm xterm Xvfb xvfb xdotool xdotool import imagemagick fc-list fontconfig
[[ -n $(fc-list 'DejaVu Sans Mono') ]] || install_packages fonts-dejavu-core
[[ -n ${SINCKIT:-} ]] || build_sinckit

start_screen 1400 800

env -u NO_COLOR LC_ALL=C.UTF-8 xterm -fa 'DejaVu Sans Mono' -fs 11 -bg '#14161b' -fg '#d8dee9' \
    -geometry 118x30 -e "$SINCKIT" top --demo &
started+=($!)
window=$(timeout 30 xdotool search --sync --onlyvisible --class xterm) || die "xterm opened no window"
xdotool windowfocus "$window" sleep 3 key e sleep 5 key 1 sleep 1

import -window "$window" +dither -colors 128 -strip "$folder/top.png"
cp "$folder/top.png" docs/top.png
say "Wrote docs/top.png"
