# shellcheck shell=bash
# Comes before every check command. No runner may wait for a key or for a file to change.
export CI=true
set -o pipefail

print_variables() {
    local variable
    for variable in $(compgen -e); do printf '%s=%s\0' "$variable" "${!variable}"; done
}

# A script that looks for a program must not find a stand-in for one that is not installed.
absent=()
for shim in "$PITCREW_REPORTS"/bin/*; do
    command -v "${shim##*/}" >/dev/null || absent+=("$shim")
done
chmod +x "$PITCREW_REPORTS"/bin/* "$PITCREW_REPORTS"/shell/*
rm -f "${absent[@]}"
export PATH="$PITCREW_REPORTS/bin:$PATH"
