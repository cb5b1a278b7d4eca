#!/usr/bin/env bash
# Turns the action's inputs, which arrive as variables, into a call of `pitcrew verify`.
set -euo pipefail

# The message never quotes an input, which could hold a workflow command.
refuse() {
  echo "::error title=pitcrew::$1"
  exit 3
}

# Says whether the input called $1, whose value is $2, is switched on.
is_on() {
  [[ $2 == true || $2 == false ]] || refuse "The input '$1' must be true or false."
  [[ $2 == true ]]
}

# Paths in inputs start at the workspace, and pitcrew runs in the checkout.
absolute() {
  case $1 in
    /* | [A-Za-z]:*) printf '%s' "$1" ;;
    *) printf '%s' "$PWD/$1" ;;
  esac
}

[[ $VERIFY_PINS_OWN_BINARY == false ]] ||
  refuse "The input 'sha256' is for the released archive, and cannot check the input 'binary'. Leave one out."
binary=$(command -v -- "$VERIFY_BINARY") ||
  refuse "The input 'binary' names no program. Give the path of pitcrew, or leave it out to have one fetched or built."
binary=$(absolute "$binary")
[[ -d $VERIFY_FOLDER ]] || refuse "The input 'working-directory' names no folder. Give the folder of the checkout."

# The files are written outside the checkout, where they cannot become part of a change.
folder=$(mktemp -d "$RUNNER_TEMP/pitcrew.XXXXXX")
options=()
[[ -z $VERIFY_BASE ]] || options+=("--base=$VERIFY_BASE")
[[ -z $VERIFY_TICKET ]] || options+=("--ticket=$VERIFY_TICKET")
if is_on strict "$VERIFY_STRICT"; then options+=(--strict); fi

if [[ -n $VERIFY_SHARD ]]; then
  [[ -z $VERIFY_JOIN ]] || refuse "The inputs 'shard' and 'join' are both set. Join the parts in a job of its own."
  [[ $VERIFY_SHARD =~ ^[0-9]+/[0-9]+$ ]] || refuse "The input 'shard' must be two numbers, such as 2/8."
  part="$folder/part-${VERIFY_SHARD%/*}.json"
  options+=("--shard=$VERIFY_SHARD" "--part=$part")
  echo "part=$part" >>"$GITHUB_OUTPUT"
else
  [[ -z $VERIFY_JOIN ]] || options+=("--join=$(absolute "$VERIFY_JOIN")")
  if is_on comment "$VERIFY_COMMENT" && [[ -n ${GITHUB_TOKEN-} ]]; then options+=(--comment); fi
  options+=("--html=$folder/evidence.html" "--markdown=$folder/verdict.md" "--junit=$folder/junit.xml")
  options+=("--sarif=$folder/verdict.sarif" "--attestation=$folder/attestation.json")
  echo "reports=$folder" >>"$GITHUB_OUTPUT"
fi

cd -- "$VERIFY_FOLDER"
exec "$binary" verify "${options[@]}"
