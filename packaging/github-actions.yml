# Runs a CMake project's tests under warpsim, on a runner with no GPU, and shows the findings in pull requests.
# Save it as .github/workflows/warpsim.yml, and set the repository variable WARPSIM_GIT_URL.
name: warpsim
on: [push, pull_request]

permissions:
  actions: read
  contents: read
  security-events: write

jobs:
  check:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4

      - name: Install nvcc, and what building warpsim needs
        run: |
          sudo apt-get update
          sudo apt-get install -y --no-install-recommends nvidia-cuda-toolkit \
            flex bison pkg-config libzstd-dev liblz4-dev libjansson-dev libdw-dev libedit-dev

      - name: Install warpsim
        working-directory: ${{ runner.temp }}
        env:
          URL: ${{ vars.WARPSIM_GIT_URL }}
        run: |
          git clone --depth 1 "$URL" warpsim
          cmake -S warpsim -B warpsim/build -DBUILD_TESTING=OFF
          cmake --build warpsim/build --parallel "$(nproc)"
          sudo cmake --install warpsim/build

      - name: Build the project, with line information
        run: |
          cmake -S . -B build -DCMAKE_CUDA_FLAGS="-lineinfo -g" -DCMAKE_CXX_FLAGS=-g
          cmake --build build --parallel "$(nproc)"

      # Tests with that label start warpsim themselves.
      - name: Run its tests under warpsim
        run: warpsim run --report warpsim.sarif -- ctest --test-dir build --output-on-failure --label-exclude warpsim

      - name: Upload the findings
        if: ${{ !cancelled() && hashFiles('warpsim.sarif') != '' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: warpsim.sarif
          category: warpsim
