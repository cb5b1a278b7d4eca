# Jobs that run `pitcrew verify` on merge requests. Include this file, and extend `.pitcrew`.
# docs/ci.md has examples.
#
# PITCREW_SOURCE    The git address of pitcrew. If it is unset, the job's image must have the program.
# PITCREW_REVISION  The commit to build from there.
# PITCREW_OPTIONS   More options for `pitcrew verify`, such as `--strict`.

pitcrew-build:
  stage: .pre
  # The program must start in the project's own image, so it is built against an old C library.
  image: rust:1.95-bullseye
  inherit:
    default: [tags]
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event" && $PITCREW_SOURCE
  variables:
    GIT_STRATEGY: empty
  cache:
    key: pitcrew-$PITCREW_REVISION
    paths: [.pitcrew-ci/bin]
  script:
    - ': "${PITCREW_REVISION:?Set it to the commit of pitcrew that is to be built.}"'
    - >-
      test -x .pitcrew-ci/bin/pitcrew ||
      cargo install --locked --git "$PITCREW_SOURCE" --rev "$PITCREW_REVISION" --root .pitcrew-ci pitcrew
  artifacts:
    paths: [.pitcrew-ci/bin]
    expire_in: 1 week

.pitcrew-job:
  stage: test
  needs:
    - { job: pitcrew-build, optional: true }
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
  script:
    # A branch that brought this folder could give the job another program, or parts that it made up.
    - test -z "$(git ls-files .pitcrew-ci)" || { echo "The folder .pitcrew-ci is committed. Remove it from git."; exit 3; }
    # GitLab puts the files of earlier jobs in the checkout, and this job's own files go there too.
    - received=$(mktemp -d)
    - if [ -d .pitcrew-ci ]; then mv .pitcrew-ci "$received"; fi
    - export PATH="$received/.pitcrew-ci/bin:$PATH"
    - command -v pitcrew || { echo "This image has no pitcrew. Set PITCREW_SOURCE to have it built."; exit 3; }

# One job that gives the verdict. If it gets the parts of shards, it joins them.
.pitcrew:
  extends: .pitcrew-job
  script:
    - !reference [.pitcrew-job, script]
    - set --
    - if [ -d "$received/.pitcrew-ci/parts" ]; then set -- "--join=$received/.pitcrew-ci/parts"; fi
    - >-
      pitcrew verify $PITCREW_OPTIONS "$@"
      --html=.pitcrew-ci/evidence.html
      --markdown=.pitcrew-ci/verdict.md
      --junit=.pitcrew-ci/junit.xml
      --code-quality=.pitcrew-ci/code-quality.json
      --attestation=.pitcrew-ci/attestation.json
  artifacts:
    when: always
    paths: [.pitcrew-ci/evidence.html, .pitcrew-ci/verdict.md, .pitcrew-ci/attestation.json]
    reports:
      junit: .pitcrew-ci/junit.xml
      codequality: .pitcrew-ci/code-quality.json

# A share of the work. Give the job `parallel`, and name it in the `needs` of the job that joins.
.pitcrew-shard:
  extends: .pitcrew-job
  script:
    - !reference [.pitcrew-job, script]
    - >-
      pitcrew verify $PITCREW_OPTIONS
      "--shard=${CI_NODE_INDEX:-1}/${CI_NODE_TOTAL:-1}"
      "--part=.pitcrew-ci/parts/part-${CI_NODE_INDEX:-1}.json"
  artifacts:
    paths: [.pitcrew-ci/parts]
    expire_in: 1 week
