#!/usr/bin/env bash
# A shell for `-c LINE` that goes on after a failure. In `lint && test`, an old failure of the
# first step would otherwise hide all that the second has to say.
#
# It runs each step of the line, records those that fail in step-*.step and step-*.output, and
# ends with 0. Package managers and make take it as their shell, so the steps that are recorded
# are the innermost ones. It is only ever used in a copy of the project.

reports=${0%/shell/*}
line=${*: -1}

# What the tests themselves start, and what make reads from $(shell ...), must behave as usual.
if [[ -n $PITCREW_IN_RUNNER$PITCREW_IN_STEP || ! -e $reports/keep-going ]] ||
    [[ $0 == */make-steps && -p /dev/stdout ]]; then
    exec bash "$@"
fi

# Make goes on by itself after a recipe line that starts with `-`, which the shell does not see.
if [[ $0 == */make-steps ]] &&
    sed -nE 's/^\t[@+]*-[@+ ]*([^ ]+).*/\1/p' ./[Mm]akefile 2>/dev/null | grep -qxF -- "${line%% *}"; then
    PITCREW_IN_STEP=1 exec bash "$@"
fi

count_calls() {
    local calls=("$reports"/call-*.call)
    [[ -e ${calls[0]} ]] && echo "${#calls[@]}"
}

run_step() {
    local record calls code starts_runner=no
    record=$(mktemp "$reports/step-XXXXXX")
    calls=$(count_calls)
    (eval "$1") >"$record.output" 2>"$record.errors"
    code=$?
    cat "$record.output"
    cat "$record.errors" >&2
    if ((code != 0)); then
        cat "$record.errors" >>"$record.output"
        [[ $calls == "$(count_calls)" ]] || starts_runner=yes
        printf '%s\0' "$PWD" "$1" "$code" "$starts_runner" >"$record.step"
    fi
}

# With any of these, `&&` is not the only thing that orders the steps.
if [[ $line == *[\;$'\n']* || $line == *'||'* || $line == *' & '* || $line == *' #'* ]]; then
    # The line decides for itself what a failure in it means, so it must see the true exit codes.
    PITCREW_IN_STEP=1 run_step "$line"
    exit 0
fi

changes_shell='^ *((cd|pushd|popd|export|unset|set|source|\.|test|\[\[?)( |$)|[A-Za-z_0-9]+=[^ ]* *$)'
rest=$line'&&'
step=
while [[ -n $rest ]]; do
    step+=${rest%%'&&'*}
    rest=${rest#*'&&'}
    # An `&&` inside quotes or brackets leaves the text before it incomplete.
    if [[ -n $rest ]] && ! bash -n -c "$step" 2>/dev/null; then
        step+='&&'
        continue
    fi
    # What follows a failed `cd` or a false condition was never meant to run.
    if [[ $step =~ $changes_shell ]]; then
        eval "$step" || exit
    else
        run_step "$step"
    fi
    step=
done
