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

arguments=()
is_extended=
for word in "$@"; do
    case $word in
        -q | --quiet | --nocapture | --no-capture | --no-fail-fast | --fail-fast) ;;
        *) arguments+=("$word") ;;
    esac
    case "$is_extended$runner $word" in
        "cargo test" | "nextest run") arguments+=(--no-fail-fast) && is_extended=1 ;;
    esac
done

# cargo names each test binary on stderr, and the binary lists its tests on stdout.
NEXTEST_STATUS_LEVEL=all CARGO_TERM_COLOR=never CARGO_TERM_QUIET=false \
    "$real" "${arguments[@]}" 2>&1 | tee "$call.log"
finish "${PIPESTATUS[0]}" '^test result: FAILED|^error: test run failed' "$call.log"
