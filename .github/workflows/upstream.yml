# The miniature checkouts cannot vouch for an anchor. TensorFlow's own repository can.
name: Patches fit upstream

on:
  pull_request:
    paths: [patches/**, templates/**, tools/**, .github/workflows/upstream.yml]
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  refs:
    name: List each line's tag
    runs-on: ubuntu-24.04
    outputs:
      refs: ${{ steps.list.outputs.refs }}
    steps:
      - uses: actions/checkout@v4
      - run: make env
      # The table's last row is the line in development.
      - id: list
        shell: bash
        run: |
          .venv/bin/samebits patches check --json |
            jq -r '"refs=\([.versions[:-1][] | "v" + split("+")[0]] + ["master"])"' >> "$GITHUB_OUTPUT"

  check:
    name: ${{ matrix.ref }}
    needs: refs
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        ref: ${{ fromJSON(needs.refs.outputs.refs) }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/checkout@v4
        with:
          repository: tensorflow/tensorflow
          ref: ${{ matrix.ref }}
          path: upstream
          sparse-checkout: |
            tensorflow/core/kernels
            tensorflow/core/public
      - run: make env
      - run: .venv/bin/samebits patches check --src upstream
