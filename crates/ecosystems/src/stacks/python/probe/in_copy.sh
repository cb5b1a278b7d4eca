# shellcheck shell=bash
# A copy that has its own environment uses that in place of the working tree's.
PATH=${PATH//"$HOME/venv/bin"/${PITCREW_INSTALL_DIR:-$HOME}/venv/bin}
# One that only links to the working tree's cannot write it.
[[ ! -L .venv ]] || export UV_NO_SYNC=1
