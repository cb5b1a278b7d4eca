# shellcheck shell=bash disable=SC2154,SC2034
# Installs Python projects into the environment $venv. No step leaves a lockfile other than it was.
#
# For each project the script sets these arrays of requirement lines, and then calls a `with_`:
#   running     what the product needs, with `-e .` for the product itself
#   declared    the product's dependencies, for when it cannot be built
#   testing     what its tests need
#   developing  what its developers have

status=0
export PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_NO_INPUT=1 POETRY_NO_INTERACTION=1
# Checks write no bytecode, so each of their runs would compile every package again.
export UV_COMPILE_BYTECODE=1
export PYTHON_KEYRING_BACKEND=keyring.backends.null.Keyring

# Prints a Python of the user's own that is 3.$1 or later. One of ours would bring the packages of
# another tree with it.
find_python() {
    local program
    while read -r program; do
        [[ $program != "$PWD"/* && ! -e ${program%/*}/../.pitcrew ]] || continue
        if "$program" -c "import sys; sys.exit(sys.version_info < (3, $1))" 2>/dev/null; then
            echo "$program"
            return
        fi
    done < <(type -aP python3 python python3.{15,14,13,12,11,10})
    return 1
}

# Makes a new environment for Python 3.$1 or later, so that nothing of an earlier install is left.
# A project with a lockfile has it at $2, where `uv run` and `poetry run` look for it.
make_environment() {
    local place=${2:-$venv} outer=--system-site-packages
    [ $# = 1 ] || outer=
    rm -rf "$venv" "$place"
    hash -r
    python=$(find_python "$1") ||
        python=$(has uv && uv python install --no-bin "3.$1" >&2 && uv python find --system "3.$1") ||
        python=$(find_python 0) || { say "python3 is not installed"; return 127; }
    "$python" -m venv $outer "$place" || { has uv && uv venv --clear --seed --python "$python" $outer "$place"; } || return
    touch "$place/.pitcrew"
    if [ -n "$outer" ]; then
        # The packages of the user's own environment stay in reach, so that they serve offline.
        for site in "$place"/lib/python*/site-packages; do
            "$python" -c 'import site; print(*site.getsitepackages(), sep="\n")' >"$site/outer.pth"
        done
    else
        echo '*' >"$place/.gitignore"
        mkdir -p "${venv%/*}" && ln -s "$PWD/$place" "$venv"
    fi
    [ ! -d "$offered" ] || cp -R "$offered"/. "$venv/bin"
    hash -r
    environment=$(cd "$venv" && pwd -P)
    minor=$("$venv/bin/python" -c 'import sys; print(sys.version_info[1])')
    # uv is faster, but it does not read pip's settings, and must not go round a team's own index.
    prefers_uv=
    if has uv && ! "$venv/bin/python" -m pip config list | grep -q 'index\|find-links'; then prefers_uv=1; fi
}

# In a clone without tags, a version from git is either an error or too low for other packages.
allow_for_missing_tags() {
    if git describe --tags >/dev/null 2>&1; then return; fi
    export SETUPTOOLS_SCM_PRETEND_VERSION=999.0.0 PDM_BUILD_SCM_VERSION=999.0.0 PBR_VERSION=999.0.0 \
        POETRY_DYNAMIC_VERSIONING_BYPASS=999.0.0 UV_DYNAMIC_VERSIONING_BYPASS=999.0.0
}

add() {
    if [ -n "$prefers_uv" ] && uv pip install --python "$venv/bin/python" "$@"; then return; fi
    "$venv/bin/python" -m pip install "$@"
}

# Installs requirement lines together.
add_lines() {
    local line arguments=()
    for line; do
        case $line in
            '-r '* | '-e '*) arguments+=("${line:0:2}" "${line:3}") ;;
            -*) ;;
            *) arguments+=("$line") ;;
        esac
    done
    [ ${#arguments[@]} = 0 ] || add "${arguments[@]}"
}

# Installs as many of the requirement lines as can be had. It fails if one could not.
add_each() {
    local line inner result=0
    for line; do
        if add_lines "$line"; then continue; fi
        say "could not install $line"
        result=1
        if [[ $line == '-r '* ]]; then
            while read -r inner; do
                [[ $inner != [A-Za-z]* ]] || add_lines "${inner%%[[:space:]][#\\]*}" </dev/null
            done < <(tr -d '\r' <"${line:3}")
        fi
    done
    return $result
}

with_pip() {
    # These come first, so that the versions which the product and its tests ask for win.
    add_lines "${developing[@]}" || add_each "${developing[@]}"
    if add_lines "${running[@]}" "${testing[@]}"; then return; fi
    add_each "${testing[@]}"
    if add_each "${running[@]}"; then return; fi
    add_each "${declared[@]}"
    return 1
}

# Offers the program $1 from the package of that name, unless the machine has it.
provide() {
    if has "$1"; then return; fi
    local folder=$tools/$1
    if [ ! -x "$folder/bin/$1" ]; then
        "$python" -m venv "$folder" && "$folder/bin/python" -m pip install "$1" || return
    fi
    offer "$1" "$folder/bin/$1"
}

with_uv() {
    provide uv || return
    export UV_PROJECT_ENVIRONMENT=$environment
    set -- sync --inexact --python "$environment/bin/python" "$@"
    uv "$@" --locked || preserving uv.lock uv "$@" || uv "$@" --locked --no-default-groups
}

with_poetry() {
    provide poetry || return
    VIRTUAL_ENV=$environment poetry install "$@"
}

# Prints those of the packages that are not installed.
missing() {
    python3 - "$@" <<'PYTHON'
import sys
from importlib import metadata

for name in sys.argv[1:]:
    try:
        metadata.version(name)
    except metadata.PackageNotFoundError:
        print(name)
PYTHON
}

ensure() {
    local name
    for name in $(missing "$@"); do
        add "$name" || say "could not install $name"
    done
}
