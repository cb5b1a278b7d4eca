# shellcheck shell=bash
# Has make run each line of a recipe through steps.sh.
#
# Make splits the path of its shell at spaces and expands `$` in it, and no quoting holds in all its
# versions. So where the path has such a character, make gets only the name, and finds it on the PATH.
if [[ $PITCREW_REPORTS == *[^A-Za-z0-9_./-]* ]]; then
    export PATH="$PATH:$PITCREW_REPORTS/shell" MAKEFLAGS="$MAKEFLAGS SHELL=make-steps"
else
    export MAKEFLAGS="$MAKEFLAGS SHELL=$PITCREW_REPORTS/shell/make-steps"
fi
