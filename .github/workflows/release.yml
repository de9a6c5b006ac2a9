# On a tag such as v0.2.0: builds the binary for each system, tries it there, and drafts a release that holds them all.
name: Release

on:
  push:
    tags: ["v[0-9]*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        include:
          # Statically, so that it needs no Visual C++ runtime.
          - { os: windows-2022, target: x86_64-pc-windows-msvc, rustflags: -C target-feature=+crt-static }
          - { os: macos-15, target: aarch64-apple-darwin }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          # The oldest runner, since the binary needs a glibc as new as the one that it was built on.
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
      RUSTFLAGS: ${{ matrix.rustflags }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Build
        run: |
          rustup toolchain install stable --profile minimal --no-self-update --target "$TARGET"
          cargo +stable install --locked --path . --target "$TARGET" --root "$RUNNER_TEMP/built"
      - name: Try it
        run: |
          test "$("$RUNNER_TEMP/built/bin/scriptdbg" --version)" = "scriptdbg ${GITHUB_REF_NAME#v}"
          .ci/smoke "$RUNNER_TEMP/built/bin/scriptdbg"
      - name: Pack
        run: |
          name="scriptdbg-$GITHUB_REF_NAME-$TARGET"
          mkdir "$name" dist
          cp -R "$RUNNER_TEMP"/built/bin/* README.md LICENSE docs "$name"
          if [ "$RUNNER_OS" = Windows ]; then 7z a "dist/$name.zip" "$name"; else tar czf "dist/$name.tar.gz" "$name"; fi
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist
          if-no-files-found: error

  draft:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum scriptdbg-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" scriptdbg-* SHA256SUMS --draft --verify-tag \
            --title "scriptdbg $GITHUB_REF_NAME" --notes "Before you upgrade, read docs/changelog.md."
