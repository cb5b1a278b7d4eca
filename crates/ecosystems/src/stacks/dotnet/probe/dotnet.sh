#!/usr/bin/env bash
# Stands in for dotnet. `dotnet test` is made to write TRX too.

# shellcheck source=../../../runners/shim.sh
. "${0%/bin/*}/shim.sh"

# Microsoft.Testing.Platform has other options, and writes TRX only with a further package.
grep -qs Microsoft.Testing.Platform global.json && pass_on "$@"
[[ $1 == test ]] || pass_on "$@"

record_call dotnet "$@"
shift
folder=$(value_of --results-directory "$@")
options=(--logger trx)
[[ -n $folder ]] || options+=(--results-directory "${folder:=$call-results}")

# Only the build must keep to one process. The tests get every processor.
env -u DOTNET_PROCESSOR_COUNT "$real" test -maxcpucount:1 "${options[@]}" "$@" | tee "$call.printed"
code=${PIPESTATUS[0]}
for report in "$folder"/*.trx; do keep_report trx "$report"; done

# No report tells of a project that did not build.
grep -Eq ': error [A-Z]+[0-9]+' "$call.printed" && exit "$code"
finish "$code" 'outcome="Failed"' "$call.trx"
