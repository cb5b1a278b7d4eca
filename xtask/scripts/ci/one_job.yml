# The workflow of docs/ci.md. The scenario sets the action's inputs as variables.
on: [pull_request, merge_group]

jobs:
  verify:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - id: pitcrew
        uses: local/pitcrew@v0
        with:
          binary: ${{ vars.BINARY }}
          sha256: ${{ vars.SHA256 }}
          base: ${{ vars.BASE }}
          strict: ${{ vars.STRICT || 'false' }}
          token: ${{ vars.USES_TOKEN && github.token || '' }}
      - if: always()
        env:
          REPORTS: ${{ steps.pitcrew.outputs.reports }}
          KEPT: ${{ vars.KEPT }}
        run: |
          git config --list > "$KEPT/config"
          git status --porcelain > "$KEPT/status"
          git rev-parse HEAD > "$KEPT/head"
          if [ -n "$REPORTS" ]; then cp -R "$REPORTS/." "$KEPT"; fi
