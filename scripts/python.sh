# shellcheck shell=bash
# Installs Python packages that Debian lacks. Source it after tools.sh.

# need_python_packages FOLDER REQUIREMENTS makes FOLDER/bin/python, which has them.
need_python_packages() {
    local venv=$1 pins=$2
    cmp -s "$pins" "$venv/installed" && "$venv/bin/python" -c '' && return
    need python3 python3
    python3 -c 'import ensurepip' 2>/dev/null || install_packages python3-venv
    say "Installing $pins in $venv"
    python3 -m venv --clear "$venv" || die "could not make $venv"
    "$venv/bin/python" -m pip install --quiet --disable-pip-version-check --requirement "$pins" ||
        die "pip could not install $pins"
    cp "$pins" "$venv/installed"
}
