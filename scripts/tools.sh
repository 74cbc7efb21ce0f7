# shellcheck shell=bash
# Finds the tools that a script needs. On Debian and Ubuntu it installs those that are lacking;
# elsewhere it says which they are. Source it from the root of the repository.

RUST_VERSION=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)

say() { printf '%s\n' "$*" >&2; }
die() { say "error: $*"; exit 2; }
have() { command -v "$1" >/dev/null; }

# Whether version $1 is at least version $2.
at_least() { [[ $(printf '%s\n' "$1" "$2" | sort -t. -n -k1,1 -k2,2 -k3,3 | sed -n 1p) == "$2" ]]; }

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

apt_get() {
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get -qq -o DPkg::Lock::Timeout=120 "$@" </dev/null >/dev/null
}

# Makes ready to install what $1 describes, or stops and names it.
prepare_apt() {
    have apt-get || die "missing: $1. Install with your system's package manager, and try again."
    ((EUID == 0)) || have sudo || die "missing: $1. There is no sudo: install as root, and try again."
    if [[ -z ${apt_is_fresh:-} ]]; then
        # One dead source fails the update, and the others may still serve.
        apt_get update || say "warning: apt-get update failed; trying with the lists at hand"
        apt_is_fresh=1
    fi
}

install_packages() {
    prepare_apt "$*"
    say "Installing $*"
    apt_get install -y --no-install-recommends "$@" || die "could not install $*"
}

# need COMMAND PACKAGE [COMMAND PACKAGE]...
need() {
    local lacking=()
    while (($#)); do
        have "$1" || lacking+=("$2")
        shift 2
    done
    ((${#lacking[@]} == 0)) || install_packages "${lacking[@]}"
}

rust_is_new_enough() {
    local version
    cargo --version &>/dev/null && version=$(rustc --version 2>/dev/null | cut -d' ' -f2) &&
        at_least "$version" "$RUST_VERSION"
}

# Looks on the PATH, then where rustup and Ubuntu's numbered packages put their programs.
find_rust() {
    local folder
    rust_is_new_enough && return
    for folder in "${CARGO_HOME:-$HOME/.cargo}/bin" /usr/bin /usr/lib/rust-*/bin; do
        if [[ -x $folder/cargo ]] && PATH=$folder:$PATH rust_is_new_enough; then
            export PATH=$folder:$PATH
            return
        fi
    done
    return 1
}

# Prints the version of package $1 that apt would install, if any. `apt-cache show` also knows bare names.
candidate() { LC_ALL=C apt-cache policy "$1" | sed -n 's/ *Candidate: \([0-9.]*\).*/\1/p'; }

# Prints the suffix of a compiler package that is new enough: "", "-web" or one like "-1.89".
packaged_rust() {
    local package
    for package in $(apt-cache search --names-only '^rustc(-web|-1\.[0-9]+)?$' | cut -d' ' -f1 | sort); do
        if at_least "$(candidate "$package")" "$RUST_VERSION"; then
            printf '%s\n' "${package#rustc}"
            return
        fi
    done
    return 1
}

# Debian 12 has its new compiler in the security archive, which a bare root does not list.
add_security_archive() {
    local codename folder mirror
    grep -qsx ID=debian /etc/os-release && [[ $(apt-cache policy) != *l=Debian-Security* ]] || return 1
    codename=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
    # shellcheck disable=SC2016 # apt fills it in
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n '1s,/$,,p')
    [[ $mirror == */debian ]] || return 1
    eval "$(apt-config shell folder Dir::Etc::sourceparts/d)"
    say "Adding Debian's security archive, for its newer Rust, in ${folder}debian-security.list"
    printf 'deb %s-security %s-security main\n' "$mirror" "$codename" |
        as_root tee "${folder}debian-security.list" >/dev/null || return 1
    apt_get update || say "warning: apt-get update failed; trying with the lists at hand"
}

install_rust() {
    local suffix wanted="Rust $RUST_VERSION or newer (https://rustup.rs)"
    have rustup || PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
    if ! have rustup; then
        prepare_apt "$wanted"
        packaged_rust >/dev/null || [[ -n $(candidate rustup) ]] || add_security_archive || true
        if suffix=$(packaged_rust); then
            install_packages "rustc$suffix" "cargo$suffix" ca-certificates
            return
        fi
        [[ -n $(candidate rustup) ]] || die "missing: $wanted. No package here is new enough."
        install_packages rustup ca-certificates
    fi
    # For this run only: the user's default toolchain stays as it is.
    export RUSTUP_TOOLCHAIN=$RUST_VERSION
    rustup run "$RUST_VERSION" rustc --version &>/dev/null ||
        rustup toolchain install "$RUST_VERSION" --profile minimal --no-self-update ||
        die "rustup could not install Rust $RUST_VERSION"
}

need_rust() {
    # Rust links through the C compiler, which needs the C library's start files.
    if ! have cc || [[ $OSTYPE == linux* && $(cc -print-file-name=crti.o) != /* ]]; then
        install_packages gcc libc6-dev
    fi
    find_rust && return
    install_rust
    hash -r
    find_rust || die "Rust $RUST_VERSION or newer was installed, but is not found on the PATH"
}

need_rust_linters() {
    local package
    cargo clippy --version &>/dev/null && cargo fmt --version &>/dev/null && return
    if package=$(dpkg-query -S "$(realpath "$(rustc --print sysroot)/bin/rustc")" 2>/dev/null); then
        package=${package%%:*}
        install_packages "rust${package#rustc}-clippy" "rustfmt${package#rustc}"
    elif have rustup; then
        rustup component add clippy rustfmt || die "rustup could not add clippy and rustfmt"
    else
        die "missing: clippy and rustfmt for $(rustc --version)"
    fi
}

# For capture filters. macOS brings its own.
need_libpcap() {
    [[ $OSTYPE != linux* ]] || have pcap-config || [[ -e /usr/include/pcap.h ]] || install_packages libpcap-dev
}

need_schema_validator() {
    local python
    for python in /usr/bin/python3 python3; do
        "$python" -c 'from jsonschema import Draft202012Validator; import ruamel.yaml' 2>/dev/null && return
    done
    install_packages python3-jsonschema python3-ruamel.yaml
}

# Builds the program, and leaves its path in SINCKIT.
build_sinckit() {
    need_rust
    need_libpcap
    SINCKIT=$(cargo build --release --locked --features libpcap --bin sinckit \
        --message-format json-render-diagnostics |
        sed -n 's/.*"executable":"\([^"]*\)".*/\1/p')
    [[ -x $SINCKIT ]] || die "cargo built no program"
}
