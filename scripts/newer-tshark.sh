#!/usr/bin/env bash
# Unpacks Debian 13's tshark (Wireshark 4.4, Lua 5.4) into a cache folder, once, and prints the path
# of a program that runs it. The plugin's tests take that path in SINCKIT_TSHARK.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/tools.sh
source scripts/tools.sh

suite=trixie
root=${XDG_CACHE_HOME:-$HOME/.cache}/sinckit/$suite
launcher=$root.tshark

# Prints this machine's Debian archive; with none, debootstrap takes its own default.
debian_archive() {
    # shellcheck disable=SC2016 # apt fills these in
    apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sed -n 1p
}

unpack() {
    local as_root=() archive loader libraries
    ((EUID == 0)) || as_root=(sudo)
    prepare_apt debootstrap
    need /usr/sbin/debootstrap debootstrap
    [[ -f /usr/share/keyrings/debian-archive-keyring.gpg ]] || install_packages debian-archive-keyring
    archive=$(debian_archive)

    say "Unpacking the tshark of Debian $suite into $root"
    mkdir -p "$(dirname "$root")"
    "${as_root[@]}" rm -rf --one-file-system "$root"
    "${as_root[@]}" /usr/sbin/debootstrap --variant=minbase --include=tshark \
        "$suite" "$root" ${archive:+"$archive"} &>"$root.log" || die "debootstrap failed; see $root.log"

    # It runs through its own loader and libraries, which needs no chroot. Wireshark looks for its
    # data relative to the running program, so the loader goes where tshark is.
    libraries=$(dirname "$(find "$root/usr/lib" -name libc.so.6 -print -quit)")
    loader=$(find "$libraries" -maxdepth 1 -name 'ld-linux*' -print -quit)
    "${as_root[@]}" cp "$loader" "$root/usr/bin/loader"
    # Without this setting, Wireshark 4.4 ignores `-X lua_script` when it is run by root.
    "${as_root[@]}" mkdir -p "$libraries/wireshark/plugins"
    echo 'run_user_scripts_when_superuser = true' |
        "${as_root[@]}" tee "$libraries/wireshark/plugins/init.lua" >/dev/null

    printf '#!/usr/bin/env bash\nexec %q --library-path %q %q "$@"\n' \
        "$root/usr/bin/loader" "$libraries" "$root/usr/bin/tshark" >"$launcher"
    chmod +x "$launcher"
}

"$launcher" --version &>/dev/null || unpack
"$launcher" --version &>/dev/null || die "$launcher does not run"
printf '%s\n' "$launcher"
