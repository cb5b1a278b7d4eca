# shellcheck shell=bash
export NODE_OPTIONS="${NODE_OPTIONS:+$NODE_OPTIONS }--require \"$PITCREW_REPORTS/node/preload.cjs\""
# A task that is replayed from a cache runs no test, and one that was made to keep going must not
# be replayed as a success.
export TURBO_FORCE=true TURBO_CACHE_DIR="$TMPDIR/turbo" NX_SKIP_NX_CACHE=true
