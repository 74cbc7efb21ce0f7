# shellcheck shell=bash
# Installs snappi, the Open Traffic Generator's client, for tests/otg. Source it after tools.sh.

need_snappi() {
    local venv=target/snappi pins=tests/otg/requirements.txt
    export SINCKIT_SNAPPI=$PWD/$venv/bin/python
    cmp -s "$pins" "$venv/installed" && "$SINCKIT_SNAPPI" -c '' && return
    need python3 python3
    python3 -c 'import ensurepip' 2>/dev/null || install_packages python3-venv
    say "Installing snappi in $venv"
    python3 -m venv --clear "$venv" || die "could not make $venv"
    "$SINCKIT_SNAPPI" -m pip install --quiet --disable-pip-version-check --requirement "$pins" ||
        die "pip could not install $pins"
    cp "$pins" "$venv/installed"
}
