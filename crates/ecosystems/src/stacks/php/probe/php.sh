#!/usr/bin/env bash
# Stands in for php and phpunit. PHPUnit is made to write JUnit XML too.

# shellcheck source=../../../runners/shim.sh
. "${0%/bin/*}/shim.sh"

# The script is the first argument that is neither an option of PHP nor the value of one.
script=$name
if [[ $name == php ]]; then
    for ((at = 1; at <= $#; at++)); do
        script=${!at}
        [[ $script == -[cdz] ]] && ((at++))
        [[ $script == -* ]] || break
    done
fi
[[ ${script##*/} =~ ^(simple-)?phpunit(-[0-9.]+)?(\.phar)?$ ]] || pass_on "$@"

record_call phpunit "$@"
unset PHP_BINARY
without_options '^--stop-on-' "$@"
set -- "${kept[@]}"
# No option overrules these settings. A run that keeps going is in a copy, which may be edited.
if [[ -e $reports/keep-going ]]; then
    for file in phpunit*.xml phpunit*.dist "$(value_of -c "$@")" "$(value_of --configuration "$@")"; do
        grep -qs stopOn "$file" || continue
        settings=$(sed -E "s/stopOn[A-Za-z]+ *= *[\"'](true|1)[\"']//g" "$file") && printf '%s\n' "$settings" >"$file"
    done
fi
report=$(value_of --log-junit "$@")
[[ -n $report ]] || set -- "$@" --log-junit "${report:=$call-junit}"
"$real" "$@"
code=$?
keep_report phpunit "$report"
finish "$code" '<(failure|error)' "$call.phpunit"
