#!/usr/bin/env bash
# Builds pitcrew from the action's own files. `identify` names the build, so that a cache can hold it.
set -euo pipefail
# Cargo and rustup read their settings from the current folder, which must not be the checked project.
cd "$(dirname "$0")/.."

identify() {
  local source
  source=$(bash action/source.sh)
  echo "source=$source"
  # A program that was built on a newer image may not start on an older one.
  echo "key=pitcrew-${ImageOS:-$RUNNER_OS}-$RUNNER_ARCH-$source"
  echo "folder=$RUNNER_TOOL_CACHE/pitcrew/$source"
}

build() {
  if ! command -v cargo >/dev/null; then
    echo "::error::pitcrew is built with Rust, which this runner lacks. Install Rust in an earlier step, or set the input 'binary'."
    exit 3
  fi
  # Some versions of rustup do not fetch the toolchain of rust-toolchain.toml by themselves.
  cargo --version || rustup toolchain install
  local scratch="$RUNNER_TEMP/pitcrew-build"
  cargo install --locked --path crates/mcp-server --root "$FOLDER" --target-dir "$scratch"
  rm -rf "$scratch"
}

case "${1-}" in
  identify) identify >>"$GITHUB_OUTPUT" ;;
  build) build ;;
  *) echo "Give 'identify' or 'build' as the argument." >&2 && exit 3 ;;
esac
