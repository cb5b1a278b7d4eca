#!/usr/bin/env bash
# Cargo starts rustdoc through this script. The doctests of one package belong to one shard.

reports=${0%/cargo/*}
# shellcheck source=../../../runners/shard.sh
. "$reports/shard.sh"

if [[ " $* " == *" --test "* ]] && read_shard "$@"; then
    [[ -n $(in_shard <<<"$CARGO_PKG_NAME") ]] || exit 0
fi

# Cargo hands test_binary.sh on to rustdoc, where a doctest that it left out would count as passed.
arguments=()
while (($#)); do
    if [[ $2 == "$reports/cargo/test_binary.sh" ]]; then shift; else arguments+=("$1"); fi
    shift
done
exec rustdoc "${arguments[@]}"
