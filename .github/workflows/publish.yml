name: Publish

# The archives of a draft cannot be downloaded, so the crates wait until the release is public.
on:
  release:
    types: [published]

permissions:
  contents: read

jobs:
  crates:
    if: vars.PUBLISH_CRATES == 'true'
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup toolchain install
      - run: bash .github/release.sh address
      - run: cargo publish --workspace --locked --allow-dirty --exclude xtask --exclude pitcrew-testkit
        env:
          CARGO_REGISTRY_TOKEN: ${{ secrets.CARGO_REGISTRY_TOKEN }}
