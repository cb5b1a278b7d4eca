#!/usr/bin/env bash
# Stands in for node. It puts preload.cjs back where a script has replaced NODE_OPTIONS, and gives
# `node --test` one more reporter.

# preload.cjs sets this when it sends a program's children here past the PATH.
real=$PITCREW_NODE
# shellcheck source=../../../runners/shim.sh
. "${0%/bin/*}/shim.sh"

preload="--require \"$reports/node/preload.cjs\""
own_options=${NODE_OPTIONS/"$preload"/}
export NODE_OPTIONS="${own_options:+$own_options }$preload"

# Node's own options end at the script, after which `--test` would be the script's.
takes_value='^(-r|-C|--require|--import|--loader|--experimental-loader|--conditions|--env-file|--test-[a-z-]+)$'
is_test_run=
previous=
for word in "$@"; do
    [[ $word == --test ]] && is_test_run=1
    [[ $word == -* || $previous =~ $takes_value ]] || break
    previous=$word
done
[[ -n $is_test_run ]] || pass_on "$@"

record_call node "$@"
NODE_OPTIONS=$own_options

# Node wants a destination for every reporter as soon as there are two.
reporters=()
case " $own_options $* " in
    *" --test-reporter-destination"*) ;;
    *" --test-reporter"*) reporters=(--test-reporter-destination=stdout) ;;
    *) reporters=(--test-reporter=spec --test-reporter-destination=stdout) ;;
esac
ours=("--test-reporter=$reports/node/node-test.cjs" "--test-reporter-destination=$call.events")
if [[ -e $reports/only-names ]]; then
    # Node 20 matches a pattern with a test's own name, and not with its suites.
    pattern=$("$real" -p 'require(process.argv[1]).wantedPattern(1)' "$reports/node/record.cjs")
    ours+=("--test-name-pattern=$pattern")
fi
# shellcheck source=../../../runners/shard.sh
. "$reports/shard.sh"
if read_shard "$@"; then
    export PITCREW_SPLITS_FILES=1
    ours+=("--require=$reports/node/node-shard.cjs")
fi
if [[ -e $reports/shard ]]; then
    # A part of the suite cannot reach a threshold for coverage.
    arguments=()
    for word in "$@"; do
        [[ $word =~ ^--test-coverage-(branches|functions|lines)= ]] || arguments+=("$word")
    done
    set -- "${arguments[@]}"
fi
# Destinations pair with reporters in order, and NODE_OPTIONS comes first.
if [[ $own_options == *--test-reporter* ]]; then
    "$real" "${reporters[@]}" "${ours[@]}" "$@"
else
    "$real" "${ours[@]}" "${reporters[@]}" "$@"
fi
finish $? '"event":"test:fail"' "$call.events"
