# shellcheck shell=bash
# What the stand-ins in bin/ share. Task runners drop variables, so the probe's folder is taken
# from the stand-in's own path.

reports=${0%/bin/*}
name=${0##*/}
real_path=${PATH//"$reports/bin:"/}
if [[ -z $real ]] && ! real=$(PATH=$real_path command -v "$name"); then
    echo "$name: command not found" >&2
    exit 127
fi

# Becomes the real program.
pass_on() {
    # A version manager's own stand-in may look the program up again, and must not find this one.
    [[ $PITCREW_PROBED == "$$ $name" ]] && PATH=$real_path
    PITCREW_PROBED="$$ $name" exec "$real" "$@"
}

# record_call RUNNER ARGUMENT...: records that a runner starts, and sets $call to the start of
# the paths of its files.
record_call() {
    local variable
    call=$(mktemp "$reports/call-XXXXXX")
    printf '%s\0' "$1" "$PWD" "$name" "${@:2}" >"$call.call"
    for variable in $(compgen -e); do printf '%s=%s\0' "$variable" "${!variable}"; done >"$call.env"
    export PITCREW_IN_RUNNER=1 PATH=$real_path
}

# finish CODE PATTERN FILE: ends with the runner's exit code. If the command is to keep going and
# the report in FILE tells of a failure, the report speaks for it and the exit code is 0.
finish() {
    [[ -e $reports/keep-going && $1 -lt 126 ]] && grep -Eqs "$2" "$3" && exit 0
    exit "$1"
}

[[ -z $PITCREW_IN_RUNNER && -d $reports ]] || pass_on "$@"
