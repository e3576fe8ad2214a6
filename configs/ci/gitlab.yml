# Add to .gitlab-ci.yml, and set the project's variable REGRESS_GIT_URL.
performance:
  image: debian:12
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  before_script:
    - apt-get update && apt-get install -y git
    - git clone --depth 1 "$REGRESS_GIT_URL" /opt/regress
    - (cd /opt/regress && scripts/deps && cmake --preset default -DREGRESS_TESTS=OFF && cmake --build --preset default --target regress)
    - export PATH="/opt/regress/build:$PATH"
  script:
    # The clone is shallow, and may lack the target branch.
    - target="${CI_MERGE_REQUEST_TARGET_BRANCH_NAME:-$CI_DEFAULT_BRANCH}"
    - if [ "$(git rev-parse --is-shallow-repository)" = true ]; then git fetch --unshallow origin "$CI_COMMIT_SHA"; fi
    - git fetch origin "+refs/heads/$target:refs/remotes/origin/$target"
    # After a force push, no branch leads to the previous tip.
    - case "${CI_COMMIT_BEFORE_SHA:-}" in *[1-9a-f]*) git fetch origin "$CI_COMMIT_BEFORE_SHA" ;; esac
    - regress ci --against "origin/$target" --history .regress/history.sqlite --report reports/gate.html --report reports/gate.xml || status=$?
    - regress history --history .regress/history.sqlite --report reports/history.html
    - exit "${status:-0}"
  cache:
    key: regress-history
    paths: [.regress/history.sqlite]
    when: always
  artifacts:
    when: always
    paths: [reports]
    reports:
      junit: reports/gate.xml
