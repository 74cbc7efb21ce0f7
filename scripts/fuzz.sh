#!/usr/bin/env bash
# Fuzzes the parsers, one target after the other on one core, and fails if anything is found.
# Usage: scripts/fuzz.sh [frames|capture|yaml|json|plugin]...
# TIME is the seconds for each. BINARY names a ready program to make seeds with, in place of a release build.
set -euo pipefail
[[ -z ${BINARY:-} ]] || BINARY=$(realpath "$BINARY")
cd "$(dirname "$0")/.."
# shellcheck source=scripts/tools.sh
source scripts/tools.sh

seconds=${TIME:-600}
work=${CARGO_TARGET_DIR:-target}/fuzz
[[ $seconds =~ ^[1-9][0-9]*$ ]] || die "TIME is a number of seconds, not '$seconds'"
(($#)) || set -- frames capture yaml json plugin
for target; do
    [[ $target =~ ^(frames|capture|yaml|json|plugin)$ ]] ||
        die "no target '$target'; there are frames, capture, yaml, json and plugin"
done

need_program() {
    if [[ -n ${BINARY:-} ]]; then SINCKIT=$BINARY; else build_sinckit; fi
}

seed_capture() {
    local story file packer
    need editcap wireshark-common zstd zstd lz4 lz4
    for story in operations/worked congestion/seven-steps packets/damaged; do
        file=$1/${story#*/}
        cp "captures/$story/good.pcapng" "$file.whole"
        editcap -r -a 1:note --capture-comment note "$file.whole" "$file.pcapng" 1-3
        editcap -F pcap "$file.pcapng" "$file.pcap"
        editcap -F nsecpcap -s 40 "$file.pcapng" "$file.nsec"
        editcap -F modpcap "$file.pcapng" "$file.mod"
        for packer in gzip zstd lz4; do
            "$packer" -c <"$file.pcapng" >"$file.$packer"
        done
        zstd -c --no-check <"$file.pcap" >"$file.unchecked.zstd"
        lz4 -c --no-frame-crc <"$file.pcap" >"$file.unchecked.lz4"
    done
}

# Exit status 1 and 3 are verdicts.
result() { "$SINCKIT" "$@" >/dev/null || [[ $? == [13] ]]; }

seed_json() {
    local story shard sides
    need_program
    cp tests/html/release-*/*.json "$1"
    for story in operations/worked/wrong-overflow operations/fetch-add/returns-new; do
        sides=(--in "captures/${story%/*}/in.pcapng" --out "captures/$story.pcapng" --max-findings 1)
        result verify "${sides[@]}" --device acme --json "$1/${story##*/}.json"
        for shard in 0 1; do
            result verify "${sides[@]}" --shard "$shard/2" --json "$1/shard-$shard.json"
        done
        cat "$1"/shard-[01].json >"$1/${story##*/}-shards"
    done
    story=captures/int/md-transit
    result verify --role int-transit --in $story/in.pcapng --out $story/hop-not-counted.pcapng \
        --max-findings 1 --json "$1/fabric.json"
    result test --fault last-element --case batch-any-order --json "$1/case.json"
    result report "$1/case.json" "$1/bench.json" --json "$1/matrix.json"
}

fuzz_parser() {
    local folder=$work/$1 longest=4096
    need_rust
    need c++ g++
    # Not --locked: the lock file follows the product's dependencies as they change.
    RUSTC_WRAPPER=$PWD/fuzz/instrument.sh cargo build --examples --manifest-path fuzz/Cargo.toml --target-dir "$work"
    # The corpus stays, so a run goes on from the last. It also tries that one's findings again.
    rm -rf "$folder/seeds"
    mkdir -p "$folder"/{corpus,seeds,findings}
    find "$folder/findings" -type f -name '*.txt' -delete
    find "$folder/findings" -type f -exec mv {} "$folder/corpus" \;
    case $1 in
        capture) seed_capture "$folder/seeds" ;;
        json) seed_json "$folder/seeds"; longest=65536 ;;
        yaml) longest=32768 ;;
    esac
    say "Fuzzing $1 for $seconds s; its log is $folder/log"
    local TIMEFORMAT="$1: %0U s of CPU, and %0S s in the kernel"
    time SINCKIT_FUZZ=$1 SINCKIT_FUZZ_DIR=$folder "$work/debug/examples/sinckit-fuzz" "$folder/corpus" "$folder/seeds" \
        -max_total_time="$seconds" -max_len="$longest" -timeout=20 -rss_limit_mb=2048 -report_slow_units=20 \
        -entropic_scale_per_exec_time=1 -print_final_stats=1 -artifact_prefix="$folder/findings/" \
        2>"$folder/log" || { tail -n 20 "$folder/log" >&2; failed=1; }
    sed -n "s/^stat::number_of_executed_units: *\(.*\)/$1: \1 inputs/p" "$folder/log" >&2
    find "$folder/findings" -type f -name '*.txt' -exec head -v -c 400 {} + >&2
    [[ -z $(ls "$folder/findings") ]] || { say "$1: the inputs at fault are in $folder/findings"; failed=1; }
}

fuzz_plugin() {
    need tshark tshark
    need_rust
    SINCKIT_FUZZ_TIME=$seconds SINCKIT_SEED=${SINCKIT_SEED:-$RANDOM} \
        cargo test --locked --test plugin mutants -- --nocapture || failed=1
}

failed=0
for target; do
    if [[ $target == plugin ]]; then fuzz_plugin; else fuzz_parser "$target"; fi
done
exit $failed
