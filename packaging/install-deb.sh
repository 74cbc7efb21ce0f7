#!/usr/bin/env bash
# Installs .deb $1, uses it and removes it, with checkout $2 out of sight. check-dist.sh runs it as
# root, in a mount namespace and an empty folder of its own, so the machine stays as it is.
set -euo pipefail
deb=$1 checkout=$2
fail() { echo "error: $*" >&2; exit 1; }

[[ $(readlink /proc/self/ns/mnt) != $(readlink "/proc/$PPID/ns/mnt") ]] ||
    fail "this needs a mount namespace of its own; run make check-dist"
mkdir scratch
mount -t tmpfs scratch scratch
cp "$deb" "$checkout/packaging/main-job.sh" scratch
cd scratch
for folder in /usr /var/lib/dpkg /var/cache /var/log; do
    mkdir -p "upper$folder" "work$folder"
    mount -t overlay scratch -o "lowerdir=$folder,upperdir=$PWD/upper$folder,workdir=$PWD/work$folder" "$folder"
done
mount -t tmpfs hidden "$checkout"
export HOME=$PWD/home PATH=/usr/sbin:/usr/bin:/sbin:/bin
unset XDG_CONFIG_HOME

# Some container images tell dpkg to skip documents.
dpkg --no-triggers --path-include='/usr/*' --install ./*.deb >/dev/null
[[ -z $(dpkg --verify sinckit) ]] || fail "the installed files differ from their checksums"
./main-job.sh sinckit /usr/share/sinckit/examples/demo.yaml
[[ -s /usr/share/man/man1/sinckit-verify.1.gz && -s /usr/share/sinckit/schemas/scenario.schema.json &&
    -s /usr/share/sinckit/captures/README.md && -s /usr/share/doc/sinckit/docs/install.md ]] ||
    fail "a man page, a schema, the captures or the manual is missing"

# dissects PLUGIN CAPTURE [FLAG]...
dissects() {
    tshark -r "$2" -c 1 -T fields -e sinc.group "${@:3}" >groups 2>errors &&
        [[ $(<groups) == 7 ]] && ! grep -qi lua errors && return
    cat errors >&2
    fail "tshark does not dissect $2 with $1"
}
echo 'traffic: [reduce: {group: 7}]' >scenario.yaml
echo 'sinc: {udp_port: 5001}' >vendor.yaml
sinckit gen scenario.yaml -o default.pcap 2>/dev/null
sinckit gen scenario.yaml -o vendor.pcap --profile vendor.yaml 2>/dev/null
sinckit dissector -o vendor.lua --profile vendor.yaml
dissects "the package's plugin" default.pcap
# Wireshark 4.4 ignores the scripts of root.
echo 'print("loaded")' >probe.lua
if tshark -X lua_script:probe.lua -r default.pcap -c 1 2>/dev/null | grep loaded >/dev/null; then
    dissects "a plugin on the command line" vendor.pcap -X lua_script:vendor.lua
    sinckit dissector install --profile vendor.yaml 2>/dev/null
    dissects "a personal plugin" vendor.pcap
else
    echo "This tshark runs no scripts of root's, so a user's own plugin was not tried." >&2
fi

dpkg --no-triggers --purge sinckit >/dev/null
[[ ! -e /usr/bin/sinckit && ! -e /usr/share/sinckit ]] || fail "removing the package left files behind"
