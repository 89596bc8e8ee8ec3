name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

env:
  # What runs with neither OpenCL nor OpenGL.
  WITHOUT_DEVICES: >-
    tests/formats tests/editing tests/telemetry tests/test_files.py tests/platforms/test_checkout.py
    --deselect=tests/formats/readers/test_lettering.py::test_a_scene_whose_font_is_missing_runs_saves_and_says_so

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        include:
          - {python: "3.11", arguments: ""}
          - {python: "3.14", arguments: ""}
          - {python: "3.11", arguments: --profile macos tests/assets tests/compute}
          - {python: "3.11", arguments: --profile small-gpu tests/assets tests/compute}
          - {python: "3.11", arguments: --second-driver}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
          cache: pip
      - run: python scripts/test ${{ matrix.arguments }}

  # The hosted machine has no GPU and only OpenGL 1.1, so kernels run on Intel's CPU driver and nothing is drawn.
  windows:
    runs-on: windows-2025
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
      - run: python scripts/run scenes
      - run: python scripts/test ($env:WITHOUT_DEVICES -split ' ')
      - name: Install Intel's OpenCL driver
        run: |
          python -m pip install --prefix "$env:RUNNER_TEMP\intel" intel-opencl-rt==2026.2.1 intel-cmplr-lib-rt==2026.2.1
          $folder = New-Item -ItemType Directory "$env:RUNNER_TEMP\opencl"
          Get-ChildItem "$env:RUNNER_TEMP\intel" -Recurse -File | Move-Item -Destination $folder -Force
          reg add HKLM\SOFTWARE\Khronos\OpenCL\Vendors /f /t REG_DWORD /d 0 /v "$folder\intelocl64.dll"
          Add-Content $env:GITHUB_PATH $folder.FullName
      - run: python scripts/test --numprocesses auto --dist loadfile tests/compute tests/solvers

  # The hosted machine is virtual, and has no OpenCL device.
  macos:
    runs-on: macos-15
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
      - run: python scripts/run scenes
      - run: python scripts/test ${{ env.WITHOUT_DEVICES }}
      - name: Load the window's libraries
        run: .venv/bin/python -c "import particles.app.window, particles.ui.overlay"
