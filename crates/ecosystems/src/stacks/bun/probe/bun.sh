#!/usr/bin/env bash
# Stands in for bun. `bun test` is made to write JUnit XML too.

# shellcheck source=../../../runners/shim.sh
. "${0%/bin/*}/shim.sh"

[[ $1 == test ]] || pass_on "$@"

record_call bun "$@"
without_options '^--bail(=|$)' "${@:2}"
set -- "${kept[@]}"
report=$(value_of --reporter-outfile "$@")
[[ -n $report ]] || set -- --reporter=junit --reporter-outfile="${report:=$call-junit}" "$@"
{ "$real" test "$@" 2>&1 >&3 | tee "$call.printed" >&2; } 3>&1
code=${PIPESTATUS[0]}
keep_report bun "$report"

# The report leaves out a file that did not load.
grep -q 'Unhandled error between tests' "$call.printed" && exit "$code"
finish "$code" '<failure' "$call.bun"
