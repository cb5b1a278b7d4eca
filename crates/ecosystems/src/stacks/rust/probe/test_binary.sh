#!/usr/bin/env bash
# Cargo and cargo-nextest start each test binary through this script, as `BINARY ARGUMENT...`.
# It runs the binary's tests that belong to the shard.

reports=${0%/cargo/*}
# shellcheck source=../../../runners/shard.sh
. "$reports/shard.sh"
read_shard "$@" || exec "$@"
binary=$1
shift

# Reads a list of tests, and prints the lines of those that belong to the shard.
listed_in_shard() { grep -E ': (test|bench|benchmark)$' | in_shard; }

# cargo-nextest first asks for the list, and then starts each test on it by name.
if [[ " $* " == *" --list "* ]]; then
    list=$("$binary" "$@") || exit
    listed_in_shard <<<"$list"
    exit 0
fi
[[ -z $NEXTEST_RUN_ID || " $* " != *" --exact "* ]] || exec "$binary" "$@"

# The tests of one thread run in order, and may depend on it. A binary without Rust's own harness,
# which is known by one of its texts, may not have a list. Either stays whole, in one shard.
if [[ " $* " =~ \ --test-threads[=\ ]1\  || $RUST_TEST_THREADS == 1 ]] ||
    ! LC_ALL=C grep -qaF RUST_TEST_TIME_INTEGRATION "$binary"; then
    name=${binary##*/}
    [[ -z $(in_shard <<<"$CARGO_PKG_NAME ${name%-*}") ]] || exec "$binary" "$@"
    exit 0
fi

# A list that cannot be read, as with `--format json`, must not look like an empty share.
if ! list=$("$binary" "$@" --list) || [[ $list != *": test"* ]]; then
    exec "$binary" "$@"
fi
list=$(listed_in_shard <<<"$list" | sed 's/: [a-z]*$//')
[[ -n $list ]] || exit 0
# So many names would not fit on a command line.
((${#list} < $(getconf ARG_MAX) / 4)) || exec "$binary" "$@"
IFS=$'\n' read -rd '' -a names <<<"$list"

# The list has obeyed the command's own filters, so the names take their place.
options=()
while (($#)); do
    case $1 in
        --skip) shift ;;
        --color | --format | --logfile | --shuffle-seed | --test-threads | -Z) options+=("$1" "$2") && shift ;;
        --exact | --skip=* | --) ;;
        -*) options+=("$1") ;;
    esac
    shift
done
exec "$binary" "${options[@]}" --exact "${names[@]}"
