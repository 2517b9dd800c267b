name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-latest, target: aarch64-apple-darwin }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable
      - run: cargo build --locked --release
      - name: Check that the binary is static
        if: runner.os == 'Linux'
        run: file target/release/treefence | grep 'statically linked'
      - name: Pack it with its manual page and completions
        env:
          NAME: treefence-${{ github.ref_name }}-${{ matrix.target }}
        run: |
          mkdir "$NAME"
          cp target/release/treefence README.md LICENSE "$NAME"
          "$NAME/treefence" man > "$NAME/treefence.1"
          for shell in bash fish zsh; do
            "$NAME/treefence" completions "$shell" > "$NAME/treefence.$shell"
          done
          tar czf "$NAME.tar.gz" "$NAME"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: "*.tar.gz"

  windows:
    runs-on: windows-latest
    env:
      NAME: treefence-${{ github.ref_name }}-x86_64-pc-windows-msvc
      # The binary then needs no Visual C++ runtime.
      RUSTFLAGS: -Ctarget-feature=+crt-static
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable
      - run: cargo build --locked --release
      - name: Pack it with its completions
        shell: bash
        run: |
          mkdir "$NAME"
          cp target/release/treefence.exe README.md LICENSE "$NAME"
          "$NAME/treefence.exe" completions powershell > "$NAME/treefence.ps1"
          7z a "$NAME.zip" "$NAME"
      - uses: actions/upload-artifact@v4
        with:
          name: x86_64-pc-windows-msvc
          path: "*.zip"

  publish:
    needs: [build, windows]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft ./*.tar.gz ./*.zip
