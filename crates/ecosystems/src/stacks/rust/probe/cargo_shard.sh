# shellcheck shell=bash
# Has cargo start each test binary through test_binary.sh and the doctests through rustdoc.sh, which
# keep to one shard. Both are named on the command line, so a cargo that a test starts has neither.

# Whether the project or the user has chosen a program of their own for one of those two jobs.
has_own_launcher() {
    local folder=$PWD configs=("${CARGO_HOME:-$HOME/.cargo}"/config{,.toml})
    while :; do
        configs+=("$folder"/.cargo/config{,.toml})
        [[ -n $folder ]] || break
        folder=${folder%/*}
    done
    [[ -n $RUSTDOC$CARGO_BUILD_RUSTDOC || " $* " == *" --config"* ]] ||
        compgen -e | grep -q '^CARGO_TARGET_.*_RUNNER$' ||
        grep -Eqs '^[^#]*\b(runner|rustdoc) *=' "${configs[@]}"
}

# Prints $1 as a TOML string.
toml_string() {
    local text=${1//\\/\\\\}
    printf '"%s"' "${text//\"/\\\"}"
}

# Sets $shard_options to the options for `cargo test` or `cargo nextest run`, where they can work.
# shellcheck disable=SC2034,SC2154
choose_shard_options() {
    # macOS takes the search path for Rust's libraries away from whatever a shell script starts.
    [[ $OSTYPE != darwin* ]] && ! has_own_launcher "$@" || return
    [[ " $* " != *" --partition"* ]] || return
    chmod +x "$reports"/cargo/*
    shard_options=(
        --config "target.'cfg(all())'.runner=[$(toml_string "$reports/cargo/test_binary.sh")]"
        --config "build.rustdoc=$(toml_string "$reports/cargo/rustdoc.sh")"
    )
}
