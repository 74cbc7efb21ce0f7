#!/usr/bin/env bash
# Builds a lab of network namespaces and veth pairs, runs the live suite in it, and removes it.
#
#   lab.sh bridged|routed|ROLE [FLAG]...    the flags go to `sinckit test`
#
# bridged:  tester ══ reference switch ── tester
# routed:   tester ══ Linux router ── reference switch ── tester
# ROLE:     the tester on every port of a ccm-switch, ccm-host, int-source, int-transit or int-sink
#
# SWITCH_FLAGS go to the switch, as in SWITCH_FLAGS='--fault stale-slot'.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/tools.sh
source scripts/tools.sh

layout=${1:-bridged}
case $layout in
bridged | routed) ports=(left middle right) ;;
ccm-switch) ports=(near side spine1 spine2) ;;
ccm-host) ports=(near) ;;
int-source | int-transit | int-sink) ports=(left right) ;;
*) die "a lab is bridged, routed, or for a role of CCM or INT, not $layout" ;;
esac
[[ $OSTYPE == linux* ]] || die "the lab needs Linux's network namespaces"
if [[ -z ${SINCKIT:-} ]]; then
    need ip iproute2
    build_sinckit
fi
if ((EUID != 0)); then
    have sudo || die "network namespaces need root, and there is no sudo"
    exec sudo env SINCKIT="$SINCKIT" SWITCH_FLAGS="${SWITCH_FLAGS:-}" scripts/lab.sh "$@"
fi

prefix=sinckit-$$
folder=$(mktemp -d)
hosts=()

remove_lab() {
    [[ -z ${switch_id:-} ]] || { kill "$switch_id" && wait "$switch_id"; } 2>/dev/null || true
    for host in "${hosts[@]}"; do ip netns delete "$prefix-$host"; done
    rm -r "$folder"
}
trap remove_lab EXIT

on() { ip netns exec "$prefix-$1" "${@:2}"; }
tune() { on "$1" tee "/proc/sys/net/$2" <<<"$3" >/dev/null; }

add_host() {
    ip netns add "$prefix-$1" || die "cannot make a network namespace here"
    hosts+=("$1")
}

# cable HOST INTERFACE HOST INTERFACE
cable() {
    ip -n "$prefix-$1" link add name "$2" type veth peer name "$4" netns "$prefix-$3"
    ip -n "$prefix-$1" link set dev "$2" mtu 65535 up
    ip -n "$prefix-$3" link set dev "$4" mtu 65535 up
}

for host in tester switch; do
    add_host $host
    tune $host ipv6/conf/default/disable_ipv6 1
done
common_flags=()
[[ $layout != *-* ]] || common_flags+=(--role "$layout")
if [[ "${*:2} ${SWITCH_FLAGS:-}" != *--profile* ]]; then
    case $layout in
    bridged | routed) common_flags+=(--profile examples/lab/software-sinc.yaml) ;;
    ccm-*) common_flags+=(--profile examples/lab/software.yaml) ;;
    esac
fi
test_flags=("${ports[@]/#/--port=}" "${common_flags[@]}")
if [[ $layout != routed ]]; then
    for port in "${ports[@]}"; do cable tester "$port" switch "$port"; done
    switch_flags=("${test_flags[@]}")
else
    cable tester right switch right
    add_host router
    tune router ipv4/ip_forward 1
    tune router ipv6/conf/all/forwarding 1
    tune router ipv6/conf/default/accept_dad 0
    cable tester left router net1
    cable tester middle router net2
    cable switch left router net3
    for net in 1 2 3; do
        on router ip address add "198.18.$net.1/24" dev "net$net"
        on router ip address add "2001:2:0:$net::1/64" dev "net$net"
    done
    switch_flags=(--port left --port right "${common_flags[@]}")
    test_flags+=(--setup examples/lab/routed.yaml)
fi

# Both keep real time, so they go before whatever else the machine is doing.
urgent=(nice -n -20)
if (($(nproc) > 1)) && chrt --fifo 1 true 2>/dev/null; then urgent=(chrt --fifo 1); fi
read -ra more_flags <<<"${SWITCH_FLAGS:-}"
: >"$folder/setup.yaml"
ip netns exec "$prefix-switch" "${urgent[@]}" "$SINCKIT" switch "${switch_flags[@]}" "${more_flags[@]}" \
    --setup "$folder/setup.yaml" --duration 30min 2>"$folder/log" &
switch_id=$!
echo "$switch_id" >"$folder/pid"
until grep -qs ready "$folder/log"; do
    kill -0 "$switch_id" 2>/dev/null || die "the switch did not start: $(cat "$folder/log")"
    sleep 0.05
done

hook="scripts/lab-hook.sh ${folder@Q}"
on tester "${urgent[@]}" "$SINCKIT" test "${test_flags[@]}" --before "$hook {setup}" --after "$hook" "${@:2}"
