#!/usr/bin/env bash
# Makes a tarball, a .deb where there is dpkg, and their checksums.
# BINARY names a ready program to pack in place of a release build; DIST names the output folder.
set -euo pipefail
[[ -z ${BINARY:-} ]] || BINARY=$(realpath "$BINARY")
[[ -z ${DIST:-} ]] || DIST=$(mkdir -p "$DIST" && realpath "$DIST")
cd "$(dirname "$0")/.."
# shellcheck source=scripts/tools.sh
source scripts/tools.sh

[[ $OSTYPE == linux* ]] || die "the packages are made on Linux; elsewhere, use cargo install"
need git git strip binutils
need_rust
if [[ -n ${BINARY:-} ]]; then SINCKIT=$BINARY; else build_sinckit; fi
version=$("$SINCKIT" --version | sed -n 's/^sinckit //p')
[[ -n $version ]] || die "$SINCKIT is not sinckit"

umask 022
export LC_ALL=C
SOURCE_DATE_EPOCH=${SOURCE_DATE_EPOCH:-$(git log -1 --format=%ct 2>/dev/null || stat -c %Y Cargo.lock)}
export SOURCE_DATE_EPOCH
maintainer=${MAINTAINER:-$(sed -n 's/^Copyright (c) [0-9]* //p' LICENSE-MIT)}
dist=${DIST:-target/dist}
mkdir -p "$dist"
work=$(realpath "$(mktemp -d "$dist/.work.XXXXXX")")
trap 'rm -rf "$work"' EXIT
mkdir "$work/out"

# In a checkout, stray files are left out.
source_files() {
    if [[ -e .git ]]; then git ls-files -z -- "$@"; else find "$@" -type f -print0; fi
}

# The crates that are linked into the program, and each distinct text of their licences.
third_party_notices() {
    local manifests name number licence manifest file sum
    local -A first_with
    manifests=$(cargo metadata --locked --format-version 1 --features libpcap \
        --filter-platform "$(rustc -vV | sed -n 's/^host: //p')" |
        grep -o '"manifest_path":"[^"]*"' | cut -d'"' -f4)
    cargo tree --locked --package sinckit --features libpcap --edges normal,no-proc-macro \
        --prefix none --format '{p} {l}' | sed '/^sinckit[- ]/d; s/ (\*)$//' | sort -u >"$work/crates"
    echo "The program contains Rust's standard library (MIT OR Apache-2.0) and these crates."
    while read -r name number licence; do
        printf '\n==== %s %s: %s\n' "$name" "$number" "$licence"
        manifest=$(grep -F -m1 -e "/$name-${number#v}/Cargo.toml" -e "/$name/Cargo.toml" <<<"$manifests")
        while read -r file; do
            sum=$(sha256sum <"$file")
            if [[ -n ${first_with[$sum]:-} ]]; then
                echo "${file##*/} is the same as ${first_with[$sum]}."
            else
                first_with[$sum]="${file##*/} of $name"
                printf '\n---- %s\n' "${file##*/}"
                cat "$file"
            fi
        done < <(find "${manifest%/*}" -maxdepth 1 -type f \
            -iregex '.*/\(licen[cs]e\|copying\|copyright\|notice\)[^/]*' | sort)
    done <"$work/crates"
}

# Lays out what goes under /usr or /usr/local.
stage() {
    local share=$1/share
    install -D --strip "$SINCKIT" "$1/bin/sinckit"
    mkdir -p "$share"/{sinckit/dissector,bash-completion/completions,zsh/site-functions,fish/vendor_completions.d}
    "$SINCKIT" completions bash -o "$share/bash-completion/completions/sinckit"
    "$SINCKIT" completions zsh -o "$share/zsh/site-functions/_sinckit"
    "$SINCKIT" completions fish -o "$share/fish/vendor_completions.d/sinckit.fish"
    "$SINCKIT" man --dir "$share/man/man1"
    gzip -9 --no-name "$share"/man/man1/*
    # These keep the places that they have in the source, so the manual's links and commands work.
    source_files README.md LICENSE-* docs examples captures suite/cases |
        xargs -0 cp --parents --target-directory "$share/sinckit"
    "$SINCKIT" dissector -o "$share/sinckit/dissector/sinckit.lua"
    "$SINCKIT" schema --dir "$share/sinckit/schemas"
    third_party_notices >"$share/sinckit/THIRD-PARTY"
    chmod -R u=rwX,go=rX "$1"
}

make_tarball() {
    tar --create --directory "$work" --sort=name --mtime="@$SOURCE_DATE_EPOCH" --format=gnu \
        --owner=0 --group=0 --numeric-owner "$1" | gzip --no-name >"$work/out/$1.tar.gz"
}

write_debian_documents() {
    local doc=$1/usr/share/doc/sinckit
    mkdir -p "$doc"
    ln -s ../../sinckit/{README.md,docs,examples} "$doc"
    {
        echo "sinckit is under the MIT licence or the Apache License 2.0, at your option."
        printf 'The latter is in /usr/share/common-licenses/Apache-2.0.\n\n'
        cat LICENSE-MIT
        printf '\nThe notices of the libraries within the program are in /usr/share/sinckit/THIRD-PARTY.\n'
    } >"$doc/copyright"
    # A changelog's entry is malformed without an address.
    [[ $maintainer == *'<'*'>' ]] || return 0
    printf 'sinckit (%s) unstable; urgency=medium\n\n  * Version %s.\n\n -- %s  %s\n' \
        "$version" "$version" "$maintainer" "$(date -u -R -d "@$SOURCE_DATE_EPOCH")" |
        gzip -9 --no-name >"$doc/changelog.gz"
}

make_deb() {
    local root=$work/debian/sinckit architecture plugins control key depends size
    architecture=$(dpkg --print-architecture)
    mkdir -p "$root/DEBIAN"
    mv "$work/$1" "$root/usr"
    mv "$root"/usr/share/zsh/{site-functions,vendor-completions}
    plugins=$root/usr/lib/$(dpkg-architecture -qDEB_HOST_MULTIARCH)/wireshark/plugins
    mkdir -p "$plugins"
    cat packaging/yield.lua "$root/usr/share/sinckit/dissector/sinckit.lua" >"$plugins/sinckit.lua"
    write_debian_documents "$root"

    # dpkg-shlibdeps wants to be in a source package.
    printf 'Source: sinckit\n\nPackage: sinckit\nArchitecture: any\n' >"$work/debian/control"
    # shellcheck disable=SC2034 # the loop below reads them by name
    depends=$(cd "$work" && dpkg-shlibdeps -O "$root/usr/bin/sinckit" | sed -n 's/^shlibs:Depends=//p') \
        size=$(du -sk --apparent-size "$root/usr" | cut -f1)
    [[ -n $depends ]] || die "dpkg-shlibdeps found no dependencies"
    control=$(<packaging/control)
    for key in version architecture maintainer size depends; do
        control=${control//"\${$key}"/"${!key}"}
    done
    printf '%s\n' "$control" >"$root/DEBIAN/control"
    (cd "$root" && find usr -type f -print0 | sort -z | xargs -0 md5sum >DEBIAN/md5sums)
    find "$root" -exec touch --no-dereference --date "@$SOURCE_DATE_EPOCH" {} +
    dpkg-deb --root-owner-group -Zgzip -z6 --build "$root" \
        "$work/out/sinckit_${version}_$architecture.deb" >/dev/null
}

name=sinckit-$version-$(uname -m)-linux
stage "$work/$name"
make_tarball "$name"
if have dpkg-deb; then
    need dpkg-shlibdeps dpkg-dev
    make_deb "$name"
else
    say "There is no dpkg-deb here, so no .deb is made."
fi
(cd "$work/out" && sha256sum sinckit* >SHA256SUMS)
for file in "$work"/out/*; do
    mv "$file" "$dist"
    say "Made $dist/${file##*/}"
done
