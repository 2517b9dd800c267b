name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable
      - uses: mamba-org/setup-micromamba@v2
      - name: Allow the user namespaces that some tests need
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: sudo env "PATH=$PATH" "RUSTUP_HOME=$HOME/.rustup" bash .ci/run

  macos:
    runs-on: macos-latest
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable
      - name: Install the bash that the tests compare against
        run: brew install bash
      - run: cargo clippy --locked --all-targets -- -D warnings
      - run: cargo test --locked

  windows:
    runs-on: windows-latest
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable
      - run: cargo clippy --locked --all-targets -- -D warnings
      - run: "cargo test --locked --lib sys::"
      - run: cargo test --locked --test windows
