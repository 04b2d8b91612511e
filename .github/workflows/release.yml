name: Release
on:
  push:
    tags: ["v*"]
  workflow_dispatch:

jobs:
  bundle:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-22.04, python: .venv/bin/python }
          - { os: macos-15, python: .venv/bin/python }
          - { os: windows-2022, python: .venv/Scripts/python }
    runs-on: ${{ matrix.os }}
    defaults:
      run: { shell: bash }
    env:
      CMAKE_ARGS: -DGGML_NATIVE=OFF # for other people's processors, not the builder's
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: { python-version: "3.11" }
      - if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y $(cd installers && python -c "import start; print(*start.missing_qt_packages(True))")
      - if: runner.os == 'Windows'
        run: choco install innosetup
      - run: python installers/start.py setup
      - run: ${{ matrix.python }} installers/bundle/build.py
      - run: dist/puzzlebox/puzzlebox-cli run check.puzzlebox --template three-term --subject starter
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: dist/Puzzlebox-*

  draft:
    needs: bundle
    if: startsWith(github.ref, 'refs/tags/')
    runs-on: ubuntu-22.04
    permissions: { contents: write }
    steps:
      - uses: actions/download-artifact@v4
        with: { merge-multiple: true }
      - run: gh release create "$GITHUB_REF_NAME" Puzzlebox-* --draft --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}
