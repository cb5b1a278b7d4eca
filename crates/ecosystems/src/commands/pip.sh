# shellcheck shell=bash
# Gives a Python project with no lockfile an environment in the ticket's home.
set -e
top=${PITCREW_INSTALL_DIR:-$HOME}
# The packages of the user's own environment stay in reach, so that what is installed there serves offline.
python3 -c 'import site; print(*site.getsitepackages(), sep=chr(10))' >>"$top"/outer.pth
python3 -m venv --system-site-packages "$top"/venv
cp "$top"/outer.pth "$top"/venv/lib/python*/site-packages
install() { "$top"/venv/bin/python -m pip install --disable-pip-version-check "$@"; }

for list in requirements{,-dev,-test}.txt; do
    test ! -f "$list" || install -r "$list"
done
# A build may generate source, such as the version. pip passes over an extra that is not declared.
if test -f setup.py || grep -qs '^\[build-system\]' pyproject.toml; then
    install --editable '.[test,tests,testing,dev]'
fi
if grep -qs '^\[dependency-groups\]' pyproject.toml; then
    install 'pip>=25.1'
    for group in test tests testing dev; do
        ! sed -n '/^\[dependency-groups\]/,/^\[/p' pyproject.toml | grep -q "^$group *=" || install --group $group
    done
fi
! grep -qs pytest pyproject.toml setup.cfg tox.ini pytest.ini || install pytest
