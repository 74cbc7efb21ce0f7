#!/usr/bin/env bash
# Retakes docs/wireshark.png: the real Wireshark, with the committed plugin, on a virtual screen.
# Set SINCKIT to a program that is already built to save building one.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/tools.sh
source scripts/tools.sh
# shellcheck source=scripts/virtual-screen.sh
source scripts/virtual-screen.sh

need wireshark wireshark mergecap wireshark-common Xvfb xvfb xdotool xdotool \
    import imagemagick pngquant pngquant
[[ -n ${SINCKIT:-} ]] || build_sinckit
SINCKIT=$(realpath "$SINCKIT")
plugin=$PWD/dissector/sinckit.lua
picture=$PWD/docs/wireshark.png
width=1400 height=800

start_screen "$width" "$height"
cd "$folder"

"$SINCKIT" gen - -o sent.pcap <<'SCENARIO'
traffic:
  - reduce: {group: 7, sources: 3, rounds: 1, op: sum, type: f32, values: [1.5, -2, 0.25]}
  - sequencer: {group: 8, sources: 1, requests: 1, start: 20us}
  - packet: {group: 9, start: 40us, headers: [tag, ip, udp], fields: {ccm.tag.ar_id: 11, sinc.sources: 2}}
  - packet: {headers: [ip, udp, notification], start: 50us}
  - packet: {headers: [ip, udp, {int: {hops: 3}}], payload: 8, start: 60us}
  - packet: {headers: [ip, udp, report, ip, udp, {int: {hops: 3}}], payload: 8, start: 70us}
SCENARIO
"$SINCKIT" switch --in sent.pcap -o answered.pcap
tshark -Q -r answered.pcap -Y 'udp.payload[0] == 02' -w results.pcap
mergecap -w fabric.pcapng results.pcap sent.pcap

cat >recent <<RECENT
gui.geometry_main_x: 0
gui.geometry_main_y: 0
gui.geometry_main_width: $width
gui.geometry_main_height: $height
gui.geometry_main_upper_pane: 230
gui.geometry_main_lower_pane: 800
RECENT
cp recent recent_common

HOME=$folder WIRESHARK_CONFIG_DIR=$folder XDG_RUNTIME_DIR=$folder \
    wireshark -n -o capture.no_interface_load:TRUE -o capture.no_extcap:TRUE \
    -X "lua_script:$plugin" -r fabric.pcapng -g 4 2>wireshark.log &
started+=($!)
window=$(timeout 60 xdotool search --sync --onlyvisible --name '^fabric.pcapng') ||
    die "Wireshark opened no window"
xdotool windowmove "$window" 0 0 windowsize "$window" "$width" "$height" windowfocus "$window" sleep 3
# The places are those of Wireshark 4.0: SINC in the tree, and SINC Groups in the Statistics menu.
xdotool mousemove 300 402 click 1 sleep 0.5 key Right sleep 0.5
xdotool key alt+s sleep 1 key --repeat 11 Down sleep 0.5 key Return sleep 1
groups=$(timeout 10 xdotool search --sync --onlyvisible --name 'SINC Groups') ||
    die "the Statistics window did not open"
xdotool windowsize "$groups" 940 190 windowmove "$groups" 440 550 mousemove 1390 5 sleep 1

import -window root png:- | pngquant --strip 64 - >small.png
cp small.png "$picture"
say "Wrote $picture"
