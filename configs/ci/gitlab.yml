# Add to .gitlab-ci.yml. REGRESS_GIT_URL names the repository that holds regress.
performance:
  image: debian:12
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  # Here, since a fork's pipeline gets none of the project's variables.
  variables:
    REGRESS_GIT_URL: https://example.org/regress.git
    REGRESS_GIT_REF: main
    REGRESS_FOLDER: . # that holds regress.toml
  before_script:
    # Add what your build needs.
    - apt-get update && apt-get install -y git build-essential cmake
    - git clone --depth 1 --branch "$REGRESS_GIT_REF" "$REGRESS_GIT_URL" /opt/regress
    - /opt/regress/scripts/ci/install .regress/tool
    - export PATH="$PWD/.regress/tool/bin:$PATH"
  script:
    # The clone is shallow, and may lack the other branches. A merge request's base is among HEAD's ancestors.
    - if [ "$(git rev-parse --is-shallow-repository)" = true ]; then git fetch --unshallow origin "$CI_COMMIT_SHA"; fi
    - git fetch origin "+refs/heads/*:refs/remotes/origin/*"
    # After a force push, no branch leads to the previous tip.
    - case "${CI_COMMIT_BEFORE_SHA:-}" in *[1-9a-f]*) git fetch origin "$CI_COMMIT_BEFORE_SHA" ;; esac
    - top=$PWD; cd "./${REGRESS_FOLDER:-}"
    - regress ci --history "$top/.regress/history.sqlite" --report "$top/reports/gate.html" --report "$top/reports/gate.xml" || status=$?
    - regress history --history "$top/.regress/history.sqlite" --report "$top/reports/history.html"
    - exit "${status:-0}"
  cache:
    - key: regress-history
      paths: [.regress/history.sqlite]
      when: always
    - key: regress-tool
      paths: [.regress/tool]
      when: always
  artifacts:
    when: always
    paths: [reports]
    reports:
      junit: reports/gate.xml
