# A template for GitLab CI. 'benchledger init ci --service gitlab' writes a pipeline that includes it.
# A job extends .benchledger, and its script calls "benchledger ci".

variables:
  BENCHLEDGER_SOURCE: https://github.com/benchledger/benchledger.git
  # A tag or a commit. The binary is built once for each.
  BENCHLEDGER_REF: main

.benchledger-rules:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH

benchledger-build:
  extends: .benchledger-rules
  image: golang:1.26
  variables: {GIT_STRATEGY: none}
  cache:
    key: benchledger-bin-$BENCHLEDGER_REF
    paths: [.benchledger-ci/bin]
  script:
    - |
      if [ ! -x .benchledger-ci/bin/benchledger ]; then
        source=$(mktemp -d)
        git -C "$source" init -q
        git -C "$source" fetch -q --depth 1 "$BENCHLEDGER_SOURCE" "$BENCHLEDGER_REF"
        git -C "$source" checkout -q FETCH_HEAD
        CGO_ENABLED=0 go build -C "$source" -o "$PWD/.benchledger-ci/bin/" ./cmd/benchledger
      fi
  artifacts:
    paths: [.benchledger-ci/bin]
    expire_in: 1 week

.benchledger:
  extends: .benchledger-rules
  needs: [benchledger-build]
  variables:
    BENCHLEDGER_STORE: $CI_PROJECT_DIR/.benchledger-ci/store
  cache:
    key: benchledger-store
    paths: [.benchledger-ci/store]
    when: always
  before_script:
    - echo '*' >"$CI_PROJECT_DIR/.benchledger-ci/.gitignore"
    - export PATH="$CI_PROJECT_DIR/.benchledger-ci/bin:$PATH"
  artifacts:
    when: always
    paths: [.benchledger-ci/report.md, .benchledger-ci/*.bl]
