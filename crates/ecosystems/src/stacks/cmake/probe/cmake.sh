#!/usr/bin/env bash
# Stands in for cmake and ctest. The calls of CMake are noted, so that a test can be built again in
# another tree. CTest is made to write JUnit XML.

# shellcheck source=../../../runners/shim.sh
. "${0%/bin/*}/shim.sh"

if [[ $name == cmake ]]; then
    [[ $1 == -E || $1 == -P || $1 == --version || $1 == --install ]] && pass_on "$@"
    printf '%s\0' --pitcrew-after "$PWD" cmake "$@" >>"$reports/cmake-calls"
    PITCREW_IN_RUNNER=1 PATH=$real_path "$real" "$@" && exit
    code=$?
    touch "$reports/cmake-failed"
    exit "$code"
fi

# In a run that keeps going, CTest would now run the programs of an earlier build.
if [[ -e $reports/cmake-failed && -e $reports/keep-going ]]; then
    echo "ctest: the build has failed" >&2
    exit 1
fi

# The report came with version 3.21.
[[ " $* " != *" -N "* && $("$real" --help) == *--output-junit* ]] || pass_on "$@"

record_call ctest "$@"
if grep -aqse --build "$reports/cmake-calls"; then
    cat "$reports/cmake-calls" >>"$call.call"
else
    # Something else has built the tests, so this call cannot be repeated by itself.
    printf '%s\0' ctest "$PWD" >"$call.call"
fi

without_options '^--stop-on-failure$' "$@"
set -- "${kept[@]}"
report=$(value_of --output-junit "$@")
[[ -n $report ]] || set -- "$@" --output-junit "${report:=$call-junit}"
[[ $report == /* ]] || report=$(cd "$(value_of --test-dir "$@")" && pwd)/$report
GTEST_COLOR=no GTEST_BRIEF=0 GTEST_FAIL_FAST=0 "$real" "$@" --test-output-size-passed 8000000 --test-output-size-failed 8000000
code=$?
keep_report ctest "$report"

# A program of Catch2 that CTest runs whole does not name the cases that pass, so it is run again
# for its report. That counts only if it does not contradict CTest.
while IFS= read -r line; do
    case $line in
        *": Test command: "*) program=${line#*: Test command: } && program=${program//\\ / } && folder=${program%/*} ;;
        *": Working Directory: "*) folder=${line#*: Working Directory: } ;;
        " "*Test*"#"*": "*)
            test=${line#*: }
            if [[ -x $program && $test != *[\&\<\"]* ]] && grep -aqE 'Catch (v2|test|Test)|Catch2' "$program" &&
                { (cd "$folder" && "$program" --reporter xml --out "$call-catch2" >/dev/null 2>&1) || ((code != 0)); } &&
                grep -qsE '</Catch(2TestRun)?>' "$call-catch2"; then
                { printf '<CTest name="%s"/>' "$test" && cat "$call-catch2"; } >>"$call.catch2"
            fi
            rm -f "$call-catch2"
            ;;
    esac
done < <("$real" "$@" --show-only --verbose --output-junit "$call-listed")
finish "$code" 'status="fail"' "$call.ctest"
