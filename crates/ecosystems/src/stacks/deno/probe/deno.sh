#!/usr/bin/env bash
# Stands in for deno. `deno test` is made to write JUnit XML too.

# shellcheck source=../../../runners/shim.sh
. "${0%/bin/*}/shim.sh"

[[ $1 == test ]] || pass_on "$@"

record_call deno "$@"
without_options '^--fail-fast(=|$)' "${@:2}"
set -- "${kept[@]}"
report=$(value_of --junit-path "$@")
[[ -n $report ]] || set -- --junit-path="${report:=$call-junit}" "$@"
# A traced function makes a file in the probe's folder.
[[ " $* " =~ \ (-[A-Z]*[AWP]|--allow-all|--allow-write|--permission-set) ]] || set -- --allow-write="$reports" "$@"
"$real" test "$@"
code=$?
keep_report deno "$report"
finish "$code" '<failure' "$call.deno"
