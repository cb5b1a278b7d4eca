# shellcheck shell=bash
# Bytecode goes by a file's size and second, so it can outlive a quick edit.
export PYTHONDONTWRITEBYTECODE=1
export PYTHONPATH="$PITCREW_REPORTS/python${PYTHONPATH:+:$PYTHONPATH}"
# This is for a pytest that starts without our module, as after `PYTHONPATH=src .venv/bin/pytest`.
# The module takes it out again. pytest fills in $PWD itself, so each package has its own report.
quoted_apostrophe="'\"'\"'"
export PITCREW_PYTEST_OPTIONS=" -o junit_family=xunit1 '--junitxml=${PITCREW_REPORTS//\'/$quoted_apostrophe}/in/\$PWD/report.xml'"
export PYTEST_ADDOPTS="$PYTEST_ADDOPTS$PITCREW_PYTEST_OPTIONS"
