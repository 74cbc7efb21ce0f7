#!/usr/bin/env bash
# Runs the main job outside the checkout, from each way of getting sinckit:
#   tarball, deb   what scripts/dist.sh makes; BINARY names a ready program for it
#   crates         the packages of `cargo package --workspace`
#   git            `cargo install --git` of the last commit, with libpcap absent
set -euo pipefail
[[ -z ${BINARY:-} ]] || BINARY=$(realpath "$BINARY")
cd "$(dirname "$0")/.."
# shellcheck source=scripts/tools.sh
source scripts/tools.sh

parts=("$@")
(($#)) || parts=(tarball deb crates git)
[[ $OSTYPE == linux* ]] || die "these checks need Linux"
need git git unshare util-linux mount mount
need_rust

checkout=$PWD
most_root_crate_bytes=500000
# The two builds share their dependencies, unoptimised.
builds=$(realpath -m "${CARGO_TARGET_DIR:-target}/check-dist")
cheaply=(env "CARGO_TARGET_DIR=$builds" CARGO_PROFILE_DEV_OPT_LEVEL=0 CARGO_PROFILE_DEV_DEBUG=false CARGO_INCREMENTAL=0)
outside=$(mktemp -d)
trap 'rm -rf "$outside"' EXIT
export TMPDIR=$outside
cp examples/demo.yaml "$outside"

need_dist() {
    [[ -d $outside/dist ]] || DIST=$outside/dist scripts/dist.sh
    (cd "$outside/dist" && sha256sum --check --quiet SHA256SUMS)
}

check_tarball() {
    need_dist
    mkdir "$outside/prefix"
    tar --extract --file "$outside"/dist/*.tar.gz --directory "$outside/prefix" --strip-components 1
    packaging/main-job.sh "$outside"/prefix/{bin/sinckit,share/sinckit/examples/demo.yaml}
}

check_deb() {
    local as_root=()
    ((EUID == 0)) || as_root=(sudo)
    have dpkg || die "the .deb can be checked only where there is dpkg"
    need tshark tshark
    need_dist
    if "${as_root[@]}" unshare --mount true 2>/dev/null; then
        (cd "$outside" && "${as_root[@]}" unshare --mount "$checkout/packaging/install-deb.sh" \
            "$outside"/dist/*.deb "$checkout")
    else
        say "No mount namespace can be made here (it needs root), so the .deb is unpacked, not installed."
        dpkg-deb --extract "$outside"/dist/*.deb "$outside/root"
        packaging/main-job.sh "$outside"/root/usr/{bin/sinckit,share/sinckit/examples/demo.yaml}
    fi
}

check_crates() {
    local size
    # Cargo takes a crate of the same version for unchanged, and would build on an earlier run's.
    rm -rf "$builds"/{package,debug/sinckit,debug/.fingerprint/sinckit-*} \
        "${CARGO_HOME:-$HOME/.cargo}"/registry/{src,cache}/-*/sinckit-*
    # Cargo builds each package from its own files alone, and the program last.
    "${cheaply[@]}" cargo package --workspace --locked --allow-dirty --quiet
    size=$(stat -c %s "$builds"/package/sinckit-[0-9]*.crate)
    ((size <= most_root_crate_bytes)) || die "the root crate's package has $size bytes"
    cp "$builds/debug/sinckit" "$outside/packaged"
    packaging/main-job.sh "$outside/packaged" "$outside/demo.yaml"
}

check_git() {
    local apart=(unshare --mount)
    ((EUID == 0)) || apart+=(--map-root-user)
    apart+=("$checkout/packaging/without-libpcap.sh")
    (
        cd "$outside"
        "${apart[@]}" "${cheaply[@]}" cargo install --locked --debug --quiet --root installed \
            --git "file://$checkout"
        "${apart[@]}" "$checkout/packaging/main-job.sh" "$outside/installed/bin/sinckit" "$outside/demo.yaml"
    )
}

for part in "${parts[@]}"; do
    declare -F "check_$part" >/dev/null || die "there is no part $part; the parts are tarball, deb, crates and git"
done
# `cargo install --git` searches the whole repository, and gives up at a second package with a binary.
binaries=$(git ls-files '*Cargo.toml' | xargs -n1 cargo metadata --no-deps --format-version 1 --manifest-path |
    grep -o '"kind":\["bin"\][^}]*' | sort -u | wc -l)
((binaries == 1)) || die "the repository has $binaries binaries; make all but sinckit an [[example]]"

for part in "${parts[@]}"; do
    SECONDS=0
    "check_$part"
    say "$part: a correct switch passes and a faulty one fails ($SECONDS s)"
done
