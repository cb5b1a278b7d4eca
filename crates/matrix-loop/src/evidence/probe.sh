#!/usr/bin/env bash
# Stands on the PATH under the names of the programs that start test runners. A call that starts one
# is recorded in $PITCREW_REPORTS and made to write its report there. Any other is passed on.

name=${0##*/}
outer_path=${PATH//"${0%/*}:"/}

print_environment() {
    local variable
    for variable in $(compgen -e); do printf '%s=%s\0' "$variable" "${!variable}"; done
}

if [[ $name == probe ]]; then
    print_environment
    exit
fi
if ! real=$(PATH=$outer_path command -v "$name"); then
    echo "$name: command not found" >&2
    exit 127
fi

if [[ $name == yarn && -d $PITCREW_REPORTS && $NODE_OPTIONS != *detour.cjs* ]]; then
    export NODE_OPTIONS="$NODE_OPTIONS --require \"$PITCREW_REPORTS/detour.cjs\""
fi

runner=
case "$name $* " in
    "node "*" --test "* | "node --test "*) runner=node ;;
    "node "*/vitest\ * | "node "*/vitest.mjs\ *) runner=vitest ;;
    "node "*/jest\ * | "node "*/jest.js\ *) runner=jest ;;
    "pytest "* | python*" -m pytest "*) runner=pytest ;;
    python*" -m unittest "*) runner=unittest ;;
    "cargo nextest run "* | "cargo +"*" nextest run "*) runner=nextest ;;
    "cargo test "* | "cargo "[-+]*" test "*) runner=cargo ;;
    "go test "*) runner=go ;;
esac
if [[ -z $runner || ! -d $PITCREW_REPORTS ]]; then
    # A version manager's own stand-in may look the program up again, and must not find this one.
    [[ $PITCREW_PROBED == "$$ $name" ]] && PATH=$outer_path
    PITCREW_PROBED="$$ $name" exec "$real" "$@"
fi

call=$(mktemp "$PITCREW_REPORTS/call-XXXXXX")
printf '%s\0' "$runner" "$PWD" "$name" "$@" >"$call.call"
print_environment >"$call.env"
# What the tests themselves start is none of our business.
PATH=$outer_path

node_reporter='export default async function* (events) { for await (const { type, data } of events)
    if (["test:start", "test:pass", "test:fail"].includes(type))
        yield JSON.stringify({ ...data, event: type, kind: Object(data.details).type, details: 0 }) + "\n" }'
arguments=()
is_extended=
while (($#)); do
    case "$runner $1" in
        "node --test-reporter" | "node --test-reporter-destination") shift ;;
        "node --test-reporter"* | "cargo -q" | "cargo --quiet" | "cargo --nocapture" | "unittest -q") ;;
        "cargo --no-fail-fast" | "nextest --no-fail-fast" | "nextest --fail-fast") ;;
        *) arguments+=("$1") ;;
    esac
    case "$is_extended$runner $1" in
        "node --test")
            arguments+=(--test-reporter=spec --test-reporter-destination=stdout)
            arguments+=("--test-reporter=data:text/javascript,$node_reporter" "--test-reporter-destination=$call.events")
            is_extended=1
            ;;
        "cargo test" | "nextest run") arguments+=(--no-fail-fast) && is_extended=1 ;;
        "go test") arguments+=(-v) && is_extended=1 ;;
    esac
    shift
done

case $runner in
    node) exec "$real" "${arguments[@]}" ;;
    vitest) exec "$real" "${arguments[@]}" --reporter=default --reporter=json "--outputFile.json=$call.json" ;;
    jest) exec "$real" "${arguments[@]}" --json "--outputFile=$call.json" ;;
    pytest) exec "$real" "${arguments[@]}" --maxfail=0 "--junitxml=$call.xml" ;;
    unittest) arguments+=(-v) ;;
    nextest) export NEXTEST_STATUS_LEVEL=all ;;
esac
CARGO_TERM_COLOR=never "$real" "${arguments[@]}" 2>&1 | tee "$call.log"
exit "${PIPESTATUS[0]}"
