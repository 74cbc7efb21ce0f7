#!/usr/bin/env bash
# Runs a command as if libpcap were not installed. check-dist.sh gives it a mount namespace.
set -euo pipefail
fail() { echo "error: $*" >&2; exit 1; }

[[ $(readlink /proc/self/ns/mnt) != $(readlink "/proc/$PPID/ns/mnt") ]] ||
    fail "this needs a mount namespace of its own; run make check-dist"
libpcap_files() {
    find /usr -xdev -path /usr/share -prune -o \
        \( -name 'libpcap[.-]*' -o -name pcap.h -o -name pcap-config \) ! -type d -print 2>/dev/null || true
}

# In an overlay, the device 0:0 removes the file of that name from the layer below.
layer=$(mktemp -d)
mount -t tmpfs absent "$layer"
mkdir "$layer/usr"
libpcap_files | while read -r file; do
    mkdir -p "$layer${file%/*}"
    mknod "$layer$file" c 0 0
done
mount -t overlay absent -o "lowerdir=$layer/usr:/usr" /usr

[[ -z $(libpcap_files) ]] || fail "libpcap is still there"
! echo 'int main() {}' | cc -x c - -lpcap -o "$layer/probe" 2>/dev/null || fail "the linker still finds libpcap"
exec "$@"
