#!/bin/sh
# The hooks of `sinckit test` for a live reference switch, as a vendor would write them.
#
#   lab-hook.sh FOLDER SETUP    before a case: programs the switch
#   lab-hook.sh FOLDER          after it: ends with 75 if this machine held the switch up
#
# FOLDER has the switch's `pid`, its `log`, and the `setup.yaml` that it reads on SIGHUP.
set -eu
folder=$1

[ $# -eq 1 ] || cp "$2" "$folder/setup.yaml"
starts=$(grep -c ready "$folder/log")
kill -HUP "$(cat "$folder/pid")"
until [ "$(grep -c ready "$folder/log")" -gt "$starts" ]; do sleep 0.002; done
[ $# -eq 1 ] || exit 0
awk -v last="$starts" '/ready/ { starts++ }
    starts == last && /fell behind/ { print > "/dev/stderr"; exit 75 }' "$folder/log"
