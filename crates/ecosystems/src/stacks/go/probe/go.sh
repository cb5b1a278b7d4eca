#!/usr/bin/env bash
# Stands in for go. `go test` is made to list every test, and to go on after a failure.

# shellcheck source=../../../runners/shim.sh
. "${0%/bin/*}/shim.sh"

case " $* " in
    " test "* | " -C "*" test "* | " -C="*" test "*) record_call go "$@" ;;
    *) pass_on "$@" ;;
esac

# -C must be the first flag, and what follows -args is for the test binary. So -v goes between.
arguments=()
while (($#)) && [[ $1 != -args && $1 != --args ]]; do
    [[ $1 == -failfast || $1 == --failfast ]] || arguments+=("$1")
    shift
done
[[ " ${arguments[*]} " == *" -json "* ]] || arguments+=(-v)

# shellcheck source=../../../runners/shard.sh
. "$reports/shard.sh"
# shellcheck source=go_shard.sh
. "$reports/go_shard.sh"
read_shard "${arguments[@]}" "$@" && keep_packages_of_shard

# stderr stays apart, since a tool may read stdout as JSON.
"$real" "${arguments[@]}" "$@" | tee "$call.log"
finish "${PIPESTATUS[0]}" '^FAIL[[:space:]]|"Action":"fail"' "$call.log"
