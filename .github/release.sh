#!/usr/bin/env bash
# The steps of the release workflow. The repository's address is known only there, and comes from
# GitHub's variables.
set -euo pipefail
top=$(dirname "$0")/..

# Writes the archive for the target $1, with the program at $2, into the current folder.
pack() {
  local staged
  staged=$(mktemp -d)
  cp "$2" "$top/LICENSE" "$top/README.md" "$staged"
  tar -czf "pitcrew-$1.tar.gz" -C "$staged" "$(basename "$2")" LICENSE README.md
}

# Writes the checksums of the archives here, the hash of their source, and the release's notes.
describe() {
  local version address="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
  version=$(sed -n 's/^version = "\(.*\)"$/\1/p' "$top/Cargo.toml")
  if [[ $GITHUB_REF_NAME != "v$version" ]]; then
    echo "The tag must be v$version, since installers find a release by the version in Cargo.toml." >&2
    exit 1
  fi
  sha256sum pitcrew-*.tar.gz >SHA256SUMS
  bash "$top/action/source.sh" >SOURCE
  cat >NOTES.md <<END
Unpack the archive for your machine, or have cargo-binstall do that:

\`\`\`sh
cargo binstall pitcrew --git $address --pkg-url '$address/releases/download/v$version/pitcrew-{ target }.tar.gz'
\`\`\`

In a workflow, write \`uses: $GITHUB_REPOSITORY@v$version\`.
END
}

# Gives every crate the repository's address, from which cargo-binstall finds the archives.
address() {
  sed -i "/^\[package\]$/a repository = \"$GITHUB_SERVER_URL/$GITHUB_REPOSITORY\"" "$top"/crates/*/Cargo.toml
}

case "${1-}" in
  pack | describe | address) "$@" ;;
  *) echo "Give 'pack', 'describe' or 'address' as the first argument." >&2 && exit 1 ;;
esac
