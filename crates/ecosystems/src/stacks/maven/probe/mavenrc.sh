# shellcheck shell=sh
# Maven's start script reads this file from the run's home, also when a wrapper has started it.
if [ -z "${PITCREW_IN_RUNNER-}" ] && [ -f "${PITCREW_REPORTS-}/maven.sh" ]; then
    case " $* " in
        *" test "* | *" integration-test "* | *" verify "* | *" package "* | *" install "*)
            exec bash "$PITCREW_REPORTS/maven.sh" "$0" "$@"
            ;;
    esac
fi
