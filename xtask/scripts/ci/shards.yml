# The sharded workflow of docs/ci.md. A folder stands in for GitHub's store of artifacts.
on: pull_request

env:
  KEPT: ${{ vars.KEPT }}

jobs:
  shard:
    runs-on: ubuntu-latest
    strategy:
      matrix:
        number: [1, 2, 3]
    steps:
      - uses: actions/checkout@v5
      - id: pitcrew
        uses: local/pitcrew@v0
        with:
          binary: ${{ vars.BINARY }}
          shard: ${{ matrix.number }}/3
      - env:
          PART: ${{ steps.pitcrew.outputs.part }}
          NAME: part-${{ matrix.number }}
        run: mkdir -p "$KEPT/parts/$NAME" && cp "$PART" "$KEPT/parts/$NAME"

  verify:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - id: pitcrew
        uses: local/pitcrew@v0
        with:
          binary: ${{ vars.BINARY }}
          join: ${{ vars.KEPT }}/parts
      - if: always()
        env:
          REPORTS: ${{ steps.pitcrew.outputs.reports }}
        run: if [ -n "$REPORTS" ]; then cp -R "$REPORTS/." "$KEPT"; fi
