# Copy to .github/workflows/performance.yml. The last `uses` names the repository on GitHub that holds regress.
name: Performance

on:
  pull_request:
  merge_group:
  push:
    branches: [main]

permissions:
  contents: write # for the branch that holds the history
  pull-requests: write # for the comment

jobs:
  regress:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      # Install what your build needs here.
      - uses: OWNER/regress@main
