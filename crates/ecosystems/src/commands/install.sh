# shellcheck shell=bash
# What the install scripts of all stacks share.

# The Python environment. Its `bin` is on the PATH of every run in this tree.
venv=${PITCREW_INSTALL_DIR:-$HOME}/venv
PATH=$venv/bin:$PATH
# What `offer` has put there, so that a new environment can get it again.
offered=${PITCREW_INSTALL_DIR:-$HOME}/offered
# A package manager that we fetch is kept here, for every tree that has this home.
# shellcheck disable=SC2034
tools=$HOME/.cache/pitcrew-tools

say() { echo "pitcrew: $*" >&2; }

has() { command -v "$1" >/dev/null; }

# Makes $1 a program of this tree's runs. It runs the command in the other arguments.
offer() {
    local name=$1
    shift
    mkdir -p "$offered" "$venv/bin" &&
        printf '#!/usr/bin/env bash\nexec %s"$@"\n' "$(printf '%q ' "$@")" >"$offered/$name" &&
        chmod +x "$offered/$name" &&
        cp "$offered/$name" "$venv/bin/$name"
    hash -r
}

# Runs a command, and then puts the file $1 back as it was, or removes it if it was not there.
preserving() (
    file=$1
    shift
    if [ -e "$file" ]; then
        copy=$(mktemp) && cp "$file" "$copy" || exit
        trap 'cmp -s "$copy" "$file" || cp "$copy" "$file"; rm -f "$copy"' EXIT
    else
        trap 'rm -f "$file"' EXIT
    fi
    "$@"
)

# fetch_once DIGEST PATTERN COMMAND...: runs COMMAND, unless it has run for DIGEST in this home. It
# fails only if the command does, with output that matches PATTERN.
fetch_once() {
    local mark=$tools/fetched-$1 pattern=$2 output
    shift 2
    [ -e "$mark" ] && return
    if ! output=$("$@" 2>&1); then
        printf '%s\n' "$output"
        ! grep -Eq "$pattern|command not found" <<<"$output" || return
    fi
    mkdir -p "$tools" && touch "$mark"
}
