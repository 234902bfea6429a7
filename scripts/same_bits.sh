#!/usr/bin/env bash
# Builds tosaref in several ways, and fails unless all give one digest. Arguments go to
# tests/tools/digest.cpp. BUILDS may name some of the builds; the first build takes minutes for each.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/build.sh digest
wanted=$(build/bin/digest "$@")
echo "release: $wanted"

check() {
  local found
  found=$("${@:2}")
  echo "$1: $found"
  [[ $found == "$wanted" ]]
}

for name in ${BUILDS:-gcc-O0 gcc-O3 clang-O0 clang-O3 aarch64}; do
  flags=(-D "CMAKE_CXX_FLAGS=-${name#*-}")
  if [[ $name == aarch64 ]]; then
    scripts/packages.sh g++-aarch64-linux-gnu qemu-user lib{flatbuffers,fmt,sleef}-dev:arm64
    flags=(-D CMAKE_CXX_FLAGS=-O2 --toolchain cmake/aarch64.cmake --no-warn-unused-cli)
  elif [[ $name == clang-* ]]; then
    scripts/packages.sh clang-22
    flags+=(-D CMAKE_C_COMPILER=clang-22 -D CMAKE_CXX_COMPILER=clang++-22)
  fi
  cmake -B "build/$name" -G Ninja -D CMAKE_BUILD_TYPE=None -D TOSAREF_BUILD_TESTS=OFF "${flags[@]}" >/dev/null
  cmake --build "build/$name" --target digest --parallel "$(nproc)" >&2
  if [[ $name == aarch64 ]]; then
    # The first has the dot-product instructions, and the second must do without.
    for core in neoverse-n1 cortex-a53; do
      check "$name, $core" qemu-aarch64 -cpu "$core" "build/$name/bin/digest" "$@"
    done
  else
    check "$name" "build/$name/bin/digest" "$@"
  fi
done
