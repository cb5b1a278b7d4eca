#!/usr/bin/env bash
# Puts the released pitcrew into $FOLDER/bin, if the action's repository has a release that was built
# from exactly the action's own source. Otherwise the next steps build it.
set -euo pipefail
cd "$(dirname "$0")/.."

refuse() {
  echo "::error title=pitcrew::$1"
  exit 3
}

# Leaves the job to the build, unless the user has asked for one archive by its checksum.
build_instead() {
  [[ -z $PINNED ]] || refuse "The input 'sha256' names a released archive, but $1. Use a released version, or leave the input out."
  echo "pitcrew is built from its source, since $1."
  exit 0
}

case "$RUNNER_OS-$RUNNER_ARCH" in
  Linux-X64) target=x86_64-unknown-linux-gnu ;;
  Linux-ARM64) target=aarch64-unknown-linux-gnu ;;
  macOS-ARM64) target=aarch64-apple-darwin ;;
  Windows-X64) target=x86_64-pc-windows-msvc ;;
  *) build_instead "no program is released for this runner" ;;
esac
[[ -n $REPOSITORY ]] || build_instead "the action is not taken from a repository"

version=$(sed -n 's/^version = "\(.*\)"$/\1/p' Cargo.toml)
release="$GITHUB_SERVER_URL/$REPOSITORY/releases/download/v$version"
archive="pitcrew-$target.tar.gz"
cd "$(mktemp -d "$RUNNER_TEMP/pitcrew-release.XXXXXX")"

fetch() {
  curl --fail --silent --location --retry 2 --max-time 300 --output "$1" "$release/$1"
}

fetch SOURCE || build_instead "version $version has no public release"
[[ $(<SOURCE) == "$SOURCE" ]] || build_instead "the action's source is not that of the release $version"
{ fetch SHA256SUMS && fetch "$archive"; } || build_instead "the release $version has no $archive"

listed=$(awk -v name="$archive" '$2 == name { print $1 }' SHA256SUMS)
found=$(openssl dgst -sha256 -r "$archive" | cut -d' ' -f1)
[[ $found == "$listed" ]] ||
  refuse "$archive does not have the checksum that its release lists. Run the job again, and tell pitcrew's maintainers if it fails again."
[[ -z $PINNED || $found == "$(tr A-F a-f <<<"$PINNED")" ]] ||
  refuse "$archive has the checksum $found, and not the one in the input 'sha256'."

mkdir bin
tar -xzf "$archive" -C bin
bin/pitcrew --version || build_instead "the released program does not start on this runner"
mkdir -p "$FOLDER/bin"
cp bin/pitcrew* "$FOLDER/bin"
echo "found=true" >>"$GITHUB_OUTPUT"
