# Copy to .github/workflows/performance.yml, and set the repository's variable REGRESS_GIT_URL.
name: Performance

on:
  pull_request:
  merge_group:
  push:
    branches: [main]

permissions:
  contents: write # for the branch that holds the history
  pull-requests: write # for the comment

env:
  HISTORY_BRANCH: regress-history

jobs:
  regress:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # the merge base must be in the clone

      - name: Install regress
        env:
          REGRESS_GIT_URL: ${{ vars.REGRESS_GIT_URL }}
        run: |
          git clone --depth 1 "$REGRESS_GIT_URL" "$RUNNER_TEMP/regress"
          cd "$RUNNER_TEMP/regress"
          scripts/deps
          cmake --preset default -DREGRESS_TESTS=OFF
          cmake --build --preset default --target regress
          echo "$PWD/build" >> "$GITHUB_PATH"

      - name: Gate
        env:
          BEFORE: ${{ github.event.forced && github.event.before || '' }}
        run: |
          # After a force push, no branch leads to the previous tip.
          if [ -n "${BEFORE:-}" ]; then git fetch origin "$BEFORE"; fi
          regress ci --history "$RUNNER_TEMP/history.sqlite" --report "$RUNNER_TEMP/reports/gate.md" \
            --report "$RUNNER_TEMP/reports/gate.html" --report "$RUNNER_TEMP/reports/gate.json"

      # Also when the gate is red, or the history would lack its most telling points.
      - name: Keep the history
        if: ${{ !cancelled() && github.event_name == 'push' }}
        run: |
          history=(regress history --history "$RUNNER_TEMP/history.sqlite")
          # Another job may push first. Its results are then taken in, and none is added twice.
          for _ in 1 2 3 4 5; do
            parent=()
            if git fetch --quiet origin "refs/heads/$HISTORY_BRANCH"; then
              parent=(-p FETCH_HEAD)
              git show FETCH_HEAD:history.json > "$RUNNER_TEMP/history.json"
              "${history[@]}" --import "$RUNNER_TEMP/history.json"
            fi
            "${history[@]}" --export "$RUNNER_TEMP/history.json"
            tree=$(printf '100644 blob %s\thistory.json\n' "$(git hash-object -w "$RUNNER_TEMP/history.json")" | git mktree)
            commit=$(git -c user.name=regress -c user.email= commit-tree "$tree" "${parent[@]}" -m "Results of $GITHUB_SHA")
            if git push --quiet origin "$commit:refs/heads/$HISTORY_BRANCH"; then exit; fi
          done
          exit 1

      - name: Trends
        if: ${{ !cancelled() && github.event_name == 'push' }}
        run: regress history --history "$RUNNER_TEMP/history.sqlite" --report "$RUNNER_TEMP/reports/history.html"

      # A fork's pull request gets no token that may write. Its report is in the job's summary.
      - name: Comment
        if: ${{ !cancelled() && github.event.pull_request.head.repo.full_name == github.repository }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: |
          [ -f "$RUNNER_TEMP/reports/gate.md" ] || exit 0
          mark='<!-- regress -->'
          { echo "$mark"; head -c 60000 "$RUNNER_TEMP/reports/gate.md"; } > "$RUNNER_TEMP/comment.md"
          issues=repos/$GITHUB_REPOSITORY/issues
          own=$(gh api --paginate "$issues/$NUMBER/comments" \
            --jq ".[] | select(.user.type == \"Bot\" and (.body | startswith(\"$mark\"))) | .id" | head -n 1)
          if [ -n "$own" ]; then
            gh api --silent --method PATCH "$issues/comments/$own" --field "body=@$RUNNER_TEMP/comment.md"
          else
            gh api --silent --method POST "$issues/$NUMBER/comments" --field "body=@$RUNNER_TEMP/comment.md"
          fi

      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: performance
          path: ${{ runner.temp }}/reports
