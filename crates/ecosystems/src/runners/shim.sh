# shellcheck shell=bash
# What the stand-ins in bin/ share. Task runners drop variables, so the probe's folder is taken
# from the stand-in's own path.

reports=${0%/bin/*}
name=${0##*/}
# shellcheck source=crates/ecosystems/src/runners/record.sh
. "$reports/record.sh"
if [[ -z $real ]] && ! real=$(PATH=$real_path command -v "$name"); then
    echo "$name: command not found" >&2
    exit 127
fi

# Becomes the real program.
pass_on() {
    # A version manager's own stand-in may look the program up again, and must not find this one.
    [[ $PITCREW_PROBED == "$$ $name" ]] && PATH=$real_path
    PITCREW_PROBED="$$ $name" exec "$real" "$@"
}

[[ -z $PITCREW_IN_RUNNER && -d $reports ]] || pass_on "$@"
