#!/usr/bin/env bash
# A RUSTC_WRAPPER that gives sinckit's crates, and no others, the counters that guide libFuzzer.
# Unlike cargo-fuzz's sanitizers, these work on a stable compiler.
[[ ${CARGO_CRATE_NAME:-} == sinckit_* ]] || exec "$@"
exec "$@" -Cdebuginfo=0 -Cpasses=sancov-module \
    -Cllvm-args=-sanitizer-coverage-{level=3,inline-8bit-counters,pc-table,trace-compares}
