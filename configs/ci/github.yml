# Copy to .github/workflows/performance.yml, and set the repository's variable REGRESS_GIT_URL.
name: Performance

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  regress:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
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

      - uses: actions/cache/restore@v4
        with:
          path: ${{ runner.temp }}/history.sqlite
          key: regress-history-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: regress-history-

      - name: Gate
        run: |
          regress ci --history "$RUNNER_TEMP/history.sqlite" \
            --report "$RUNNER_TEMP/reports/gate.html" --report "$RUNNER_TEMP/reports/gate.json"

      - name: Trends
        if: ${{ !cancelled() && github.event_name == 'push' }}
        run: regress history --history "$RUNNER_TEMP/history.sqlite" --report "$RUNNER_TEMP/reports/history.html"

      # Also when the gate is red, or the history would lack its most telling points.
      - uses: actions/cache/save@v4
        if: ${{ !cancelled() && github.event_name == 'push' }}
        with:
          path: ${{ runner.temp }}/history.sqlite
          key: regress-history-${{ github.run_id }}-${{ github.run_attempt }}

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: performance
          path: ${{ runner.temp }}/reports
