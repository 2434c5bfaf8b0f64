name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  everything:
    name: Every suite, in code-server
    runs-on: ubuntu-latest
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
          cache: npm
      - name: Give DSH its sandbox
        run: |
          sudo apt-get update && sudo apt-get install -y bubblewrap
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: bash .ci/run
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: |
            *.vsix
            *.tgz
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: screenshots
          path: .cache/screenshots
          include-hidden-files: true

  desktop:
    name: VS Code ${{ matrix.vscode }} on ${{ matrix.os }}
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        vscode: ['1.99.3', stable]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    env:
      TOWER_TEST_EDITOR: desktop
      TOWER_VSCODE: ${{ matrix.vscode }}
      SCREEN: ${{ matrix.os == 'ubuntu-latest' && 'xvfb-run --auto-servernum' || '' }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
          cache: npm
      - run: $SCREEN npm test -- extension-host platform tower bridge cli package
        shell: bash
