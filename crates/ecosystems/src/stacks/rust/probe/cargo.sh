#!/usr/bin/env bash
# Stands in for cargo. `cargo test` and cargo-nextest are made to list every test, and to go on
# after a test binary has failed.

# shellcheck source=../../../runners/shim.sh
. "${0%/bin/*}/shim.sh"

case " $* " in
    *" --no-run "* | *" --list "*) pass_on "$@" ;;
    " nextest run "* | " "[-+]*" nextest run "*) runner=nextest ;;
    " test "* | " "[-+]*" test "*) runner=cargo ;;
    *) pass_on "$@" ;;
esac
record_call "$runner" "$@"

# shellcheck source=../../../runners/shard.sh
. "$reports/shard.sh"
# shellcheck source=cargo_shard.sh
. "$reports/cargo/cargo_shard.sh"
shard_options=()
read_shard "$@" && choose_shard_options "$@"

arguments=()
is_extended=
for word in "$@"; do
    case $word in
        -q | --quiet | --nocapture | --no-capture | --no-fail-fast | --fail-fast) ;;
        *) arguments+=("$word") ;;
    esac
    case "$is_extended$runner $word" in
        "cargo test" | "nextest run") arguments+=(--no-fail-fast "${shard_options[@]}") && is_extended=1 ;;
    esac
done

# cargo names each test binary on stderr, and the binary lists its tests on stdout.
NEXTEST_STATUS_LEVEL=all CARGO_TERM_COLOR=never CARGO_TERM_QUIET=false \
    "$real" "${arguments[@]}" 2>&1 | tee "$call.log"
code=${PIPESTATUS[0]}
# This is cargo-nextest's exit code for a run with no tests.
[[ $runner == nextest && $code == 4 && -e $reports/shard ]] && exit 0
finish "$code" '^test result: FAILED|^error: test run failed' "$call.log"
