# shellcheck shell=bash disable=SC2154
# Records the start of a runner, and its results. $reports must name the probe's folder, and $name
# the runner's program.

real_path=${PATH//"$reports/bin:"/}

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

# keep_report EXTENSION FILE: adds FILE, which the runner has written, to the call's results.
keep_report() {
    [[ -s $2 && ! $2 -ot $call.call ]] || return 0
    cat "$2" >>"$call.$1"
    (cd "$(dirname "$2")" && printf '%s\n' "$PWD/${2##*/}") >>"$reports/known-reports"
}

# without_options PATTERN ARGUMENT...: sets $kept to the arguments that do not match PATTERN. A
# number after one that does is taken for its value.
without_options() {
    local pattern=$1
    kept=()
    while shift && (($#)); do
        [[ $1 =~ $pattern ]] || { kept+=("$1") && continue; }
        [[ $1 != *=* && $2 =~ ^[0-9]+$ ]] && shift
    done
}

# value_of OPTION ARGUMENT...: prints the value of the last `OPTION VALUE` or `OPTION=VALUE`.
value_of() {
    local option=$1 value=
    while shift && (($#)); do
        [[ $1 == "$option" ]] && value=$2
        [[ $1 == "$option"=* ]] && value=${1#*=}
    done
    printf '%s' "$value"
}
