#!/usr/bin/env bash
# Prints a hash of all that pitcrew is built from. An action's files come without their commit, so
# their content names them. A release records the same hash.
set -euo pipefail
cd "$(dirname "$0")/.."

find Cargo.toml Cargo.lock rust-toolchain.toml .cargo crates -type f | LC_ALL=C sort |
  while IFS= read -r file; do printf '%s/%s\n' "$PWD" "$file"; done |
  git hash-object --no-filters --stdin-paths | git hash-object --stdin
