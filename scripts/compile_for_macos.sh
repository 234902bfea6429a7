#!/usr/bin/env bash
# Usage: compile_for_macos.sh [all]
# Compiles and links platform/ for macOS on Apple's processors, with Zig's compiler. With "all", it
# also compiles the rest of the programs and libraries, against Debian's headers. Nothing is run.
set -euo pipefail
cd "$(dirname "$0")/.."
work=build/macos
mkdir -p "$work/include"

zig=$(scripts/python_tool.sh python-zig ziglang)
read -ra warnings < <(grep -oP '(?<=^add_compile_options\()-Wall[^)]*' cmake/toolchain.cmake)
compile=("$zig" c++ -target aarch64-macos.13.3 -std=c++20 -O0 -g0 -fno-sanitize=undefined -I .
  "${warnings[@]}" -Werror)
"${compile[@]}" -shared platform/*.cpp -o "$work/libplatform.dylib"
echo "platform/ compiles and links for macOS."
[[ ${1:-} == all ]] || exit 0

scripts/build.sh tosaref_generated_headers
ln -sf /usr/include/{cxxopts.hpp,flatbuffers,fmt,hwy,nlohmann} /usr/include/*/sleef.h "$work/include"
compile+=(-isystem "$work/include" -isystem build/generated -D 'TOSAREF_VERSION=""' -D CXXOPTS_NO_REGEX
  -D TOSAREF_TARGET=portable -D HWY_COMPILE_ONLY_STATIC -D _LIBCPP_DISABLE_AVAILABILITY)
mapfile -t sources < <(git ls-files '*.cpp' ':!'{benchmarks,cmake,examples,platform,python,tests} ':!cli/tosa_*')
for folder in $(dirname "${sources[@]}" | sort -u); do
  printf '%s\n' "${sources[@]}" | sed -n "s|^$folder/[^/]*$|#include \"&\"|p" >"$work/folder.cpp"
  "${compile[@]}" -c "$work/folder.cpp" -o "$work/folder.o"
done
for program in cli/tosa_*.cpp; do "${compile[@]}" -c "$program" -o "$work/program.o"; done
echo "The rest compiles for macOS."
