#!/usr/bin/env bash
# Type-checks the program for macOS and Windows, with and without libpcap. It links and runs nothing.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/tools.sh
source scripts/tools.sh

targets=(aarch64-apple-darwin x86_64-pc-windows-msvc)
conda_version=1.96.0
conda_root=${XDG_CACHE_HOME:-$HOME/.cache}/sinckit/rust-$conda_version

has_targets() {
    local target
    for target in "${targets[@]}"; do
        [[ -d $(rustc --print target-libdir --target "$target") ]] || return 1
    done
}

use_conda_rust() {
    local libraries=("${targets[@]/#/rust-std-}")
    if [[ ! -e $conda_root/.whole ]]; then
        say "Installing Rust $conda_version from conda-forge into $conda_root"
        rm -rf "$conda_root"
        micromamba create --quiet --yes --prefix "$conda_root" --override-channels --channel conda-forge \
            "rust=$conda_version" "${libraries[@]/%/=$conda_version}" >/dev/null ||
            die "micromamba could not install Rust $conda_version"
        touch "$conda_root/.whole"
    fi
    export PATH=$conda_root/bin:$PATH
}

need_rust
if has_targets; then
    :
elif have micromamba; then
    use_conda_rust
elif have rustup; then
    rustup target add "${targets[@]}" || die "rustup could not add ${targets[*]}"
else
    die "missing: Rust's libraries for ${targets[*]}. Install rustup or micromamba, and try again."
fi
has_targets || die "$(command -v rustc) lacks the libraries for ${targets[*]}"

# Another compiler would spoil the usual folder's cache.
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-target}/cross CARGO_INCREMENTAL=0 RUSTFLAGS='-D warnings'
check=(cargo check --locked --keep-going --bin sinckit "${targets[@]/#/--target=}")
"${check[@]}"
"${check[@]}" --features libpcap
say "The program type-checks for ${targets[*]}"
