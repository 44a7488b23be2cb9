name: Package

on:
  push:
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  package:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-22.04, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
          cache: npm
          cache-dependency-path: ui/package-lock.json
      - run: rustup update stable --no-self-update && rustup default stable
      - uses: Swatinem/rust-cache@v2
      - run: scripts/package
      - name: Run a script in the sandbox
        env:
          READBACK_HOME: ${{ runner.temp }}/readback
        run: test "$(echo 'return 6 * 7' | target/release/readback script -)" = 42
      - uses: actions/upload-artifact@v4
        with:
          name: readback-${{ runner.os }}
          path: target/package/*
          if-no-files-found: error
