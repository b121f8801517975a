name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    # As root on Debian, the tests install Debian's Chromium. The runner's own Chrome cannot load an unpacked extension.
    container:
      image: node:26
      options: --ipc=host
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: .ci/run
      - uses: actions/upload-artifact@v6
        if: failure()
        with:
          name: test-results
          path: test-results
