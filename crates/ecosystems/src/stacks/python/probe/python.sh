#!/usr/bin/env bash
# Stands in for Python and the programs that start it. A line such as `PYTHONPATH=src pytest` has
# dropped the probe's folder from that variable, so it is put back.

# shellcheck source=../../../runners/shim.sh
. "${0%/bin/*}/shim.sh"

if [[ :$PYTHONPATH: != *":$reports/python:"* ]]; then
    export PYTHONPATH="$reports/python${PYTHONPATH:+:$PYTHONPATH}"
fi
pass_on "$@"
