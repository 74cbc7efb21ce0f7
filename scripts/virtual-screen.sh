# shellcheck shell=bash
# For the scripts that take pictures. Source it from the root of the repository.

# start_screen WIDTH HEIGHT
# Sets DISPLAY, and `folder` to a scratch folder. On exit the folder is removed, and the screen and
# every process whose id was added to `started` are ended.
start_screen() {
    started=()
    folder=$(mktemp -d)
    trap 'kill "${started[@]}" 2>/dev/null || true; wait; rm -rf "$folder"' EXIT
    Xvfb -displayfd 3 -screen 0 "${1}x${2}x24" -nolisten tcp 3>"$folder/display" 2>/dev/null &
    started+=($!)
    for _ in {1..100}; do [[ -s $folder/display ]] || sleep 0.1; done
    DISPLAY=:$(<"$folder/display")
    export DISPLAY
}
