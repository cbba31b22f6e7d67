# Sourced before each shell sample. Any command that fails ends it, even inside `eval "$(...)"`.
set -eE -o pipefail
trap 'kill $$' ERR
trap 'for job in $(jobs -pr); do kill "$job"; done; wait' EXIT

curl() { command curl --fail "$@"; }

# For a command that serves until interrupted: go on once it has printed its URL.
in_another_terminal() {
    local log
    log=$(mktemp -p .)
    PYTHONUNBUFFERED=1 "$@" >"$log" &
    until grep -q 'http://' "$log"; do
        kill -0 $!
        sleep 0.05
    done
}
