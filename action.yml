name: regress
description: Fails when a change makes a benchmark of regress.toml slower, and names the commit

inputs:
  working-directory:
    description: The folder that holds regress.toml
    default: .
  history-branch:
    description: The branch on which a push keeps its results; empty for none
    default: regress-history
  comment:
    description: Whether to post the report on a pull request; true or false
    default: "true"
  name:
    description: Names the artifact and the comment; each job of a matrix needs its own
    default: performance
  token:
    description: The token with which to post the comment
    default: ${{ github.token }}

outputs:
  reports:
    description: The folder that holds gate.md, gate.html and gate.json, and after a push history.html
    value: ${{ steps.prepare.outputs.folder }}/reports

runs:
  using: composite
  steps:
    - name: Prepare
      id: prepare
      shell: bash
      run: |
        key=$("$GITHUB_ACTION_PATH/scripts/ci/build-key")
        folder=$(mktemp -d "$RUNNER_TEMP/regress-XXXXXX")
        printf 'key=regress-%s\nfolder=%s\n' "$key" "$folder" >> "$GITHUB_OUTPUT"

    - id: cache
      uses: actions/cache/restore@v5
      with:
        key: ${{ steps.prepare.outputs.key }}
        path: ${{ runner.temp }}/regress-tool

    - name: Install regress
      shell: bash
      run: |
        "$GITHUB_ACTION_PATH/scripts/ci/install" "$RUNNER_TEMP/regress-tool"
        echo "$RUNNER_TEMP/regress-tool/bin" >> "$GITHUB_PATH"

    # Now, since a job whose gate is red saves no cache at its end, and before any of the project's code runs.
    - if: ${{ steps.cache.outputs.cache-hit != 'true' }}
      uses: actions/cache/save@v5
      with:
        key: ${{ steps.prepare.outputs.key }}
        path: ${{ runner.temp }}/regress-tool

    - name: Gate
      id: gate
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        OWN: ${{ steps.prepare.outputs.folder }}
        HISTORY_BRANCH: ${{ inputs.history-branch }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        BEFORE: ${{ github.event.forced && github.event.before || '' }}
      run: |
        "$GITHUB_ACTION_PATH/scripts/ci/fetch-base" "$HISTORY_BRANCH" "$BEFORE"
        gate=(regress ci --history "$OWN/history.sqlite")
        for ending in md html json; do gate+=(--report "$OWN/reports/gate.$ending"); done
        env -u OWN -u HISTORY_BRANCH -u DEFAULT_BRANCH -u BEFORE "${gate[@]}"

    # Also when the gate is red, or the history would lack its most telling points.
    - name: Keep the history
      if: ${{ !cancelled() && steps.gate.outcome != 'skipped' && github.event_name == 'push' && inputs.history-branch != '' }}
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        OWN: ${{ steps.prepare.outputs.folder }}
        HISTORY_BRANCH: ${{ inputs.history-branch }}
      run: |
        [ -f "$OWN/history.sqlite" ] || exit 0
        "$GITHUB_ACTION_PATH/scripts/ci/keep-history" "$HISTORY_BRANCH" "$OWN/history.sqlite" "$OWN/history"
        regress history "$OWN/history" --report "$OWN/reports/history.html"

    # Forks and Dependabot get no token that may write. Their report is in the job's summary.
    - name: Comment
      if: >-
        ${{ !cancelled() && steps.gate.outcome != 'skipped' && inputs.comment == 'true' &&
        github.event.pull_request.head.repo.full_name == github.repository && github.actor != 'dependabot[bot]' }}
      shell: bash
      env:
        GH_TOKEN: ${{ inputs.token }}
        NUMBER: ${{ github.event.pull_request.number }}
        NAME: ${{ inputs.name }}
        OWN: ${{ steps.prepare.outputs.folder }}
      run: |
        "$GITHUB_ACTION_PATH/scripts/ci/comment" "$NUMBER" "$NAME" "$OWN/reports/gate.md"

    - if: ${{ !cancelled() && steps.gate.outcome != 'skipped' }}
      uses: actions/upload-artifact@v6
      with:
        name: ${{ inputs.name }}
        path: ${{ steps.prepare.outputs.folder }}/reports
