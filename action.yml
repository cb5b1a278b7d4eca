name: pitcrew verify
description: Runs a change's tests, and shows whether the new ones would notice if the change were wrong.

inputs:
  base:
    description: The branch or commit to compare with. By default it is the pull request's base.
    default: ""
  ticket:
    description: The key or the file of a ticket whose criteria the change must meet.
    default: ""
  strict:
    description: Whether doubts block too, as `true` or `false`.
    default: "false"
  shard:
    description: The share of the work that this job does, such as `2/8`. The output `part` names its result.
    default: ""
  join:
    description: A folder that holds the parts of all shards. This job then gives the verdict.
    default: ""
  token:
    description: A token for reading issues and labels, and for the comment. The checked code never sees it.
    default: ""
  comment:
    description: Whether to keep one comment on the pull request if there is a token, as `true` or `false`.
    default: "true"
  binary:
    description: The path of a pitcrew program to run. By default the action takes the released one, or else builds one and caches it.
    default: ""
  sha256:
    description: The checksum that the released archive must have. With it, pitcrew is never built.
    default: ""
  working-directory:
    description: The folder of the checkout.
    default: .

outputs:
  reports:
    description: A folder with evidence.html, verdict.md, junit.xml, verdict.sarif and attestation.json.
    value: ${{ steps.verify.outputs.reports }}
  part:
    description: The file that a shard has written.
    value: ${{ steps.verify.outputs.part }}

runs:
  using: composite
  steps:
    - id: source
      if: inputs.binary == ''
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/build.sh" identify

    - id: release
      if: inputs.binary == ''
      shell: bash
      env:
        REPOSITORY: ${{ github.action_repository }}
        SOURCE: ${{ steps.source.outputs.source }}
        FOLDER: ${{ steps.source.outputs.folder }}
        PINNED: ${{ inputs.sha256 }}
      run: bash "$GITHUB_ACTION_PATH/action/download.sh"

    - id: cache
      if: inputs.binary == '' && steps.release.outputs.found != 'true'
      uses: actions/cache/restore@v4
      with:
        path: ${{ steps.source.outputs.folder }}
        key: ${{ steps.source.outputs.key }}

    - if: steps.cache.outcome == 'success' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      env:
        FOLDER: ${{ steps.source.outputs.folder }}
      run: bash "$GITHUB_ACTION_PATH/action/build.sh" build

    # The program is saved before any checked code has run, and whatever the verdict will be.
    - if: steps.cache.outcome == 'success' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ steps.source.outputs.folder }}
        key: ${{ steps.source.outputs.key }}

    - id: verify
      shell: bash
      env:
        VERIFY_BINARY: ${{ inputs.binary || format('{0}/bin/pitcrew', steps.source.outputs.folder) }}
        VERIFY_PINS_OWN_BINARY: ${{ inputs.binary != '' && inputs.sha256 != '' }}
        VERIFY_FOLDER: ${{ inputs.working-directory }}
        VERIFY_BASE: ${{ inputs.base }}
        VERIFY_TICKET: ${{ inputs.ticket }}
        VERIFY_STRICT: ${{ inputs.strict }}
        VERIFY_SHARD: ${{ inputs.shard }}
        VERIFY_JOIN: ${{ inputs.join }}
        VERIFY_COMMENT: ${{ inputs.comment }}
        GITHUB_TOKEN: ${{ inputs.token }}
      run: bash "$GITHUB_ACTION_PATH/action/verify.sh"
