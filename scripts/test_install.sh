#!/usr/bin/env bash
# Installs the build in a temporary folder, and runs the C, C++ and SystemVerilog examples on that.
set -euo pipefail
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

scripts/packages.sh make verilator
scripts/build.sh
cmake --install build --prefix "$work/prefix" >/dev/null

# Another flatc on the PATH, such as that of tosa-tools, must not be used.
ln -s /bin/false "$work/flatc"
PATH=$work:$PATH cmake -B "$work/other" -G Ninja -D TOSAREF_BUILD_TESTS=OFF >/dev/null
cmake --build "$work/other" --target tosaref_generated_headers >/dev/null

cmake -S examples/c_and_cpp -B "$work/build" -G Ninja -D CMAKE_PREFIX_PATH="$work/prefix" \
  -D CMAKE_C_FLAGS='-std=c99 -Wall -Wextra -Wpedantic -Werror' \
  -D CMAKE_CXX_FLAGS='-std=c++17 -Wall -Wextra -Wpedantic -Werror' >/dev/null
cmake --build "$work/build"
for program in "$work"/build/edge_scores_{c,cpp}; do
  # tests/examples/examples_test.cpp works these out.
  "$program" examples/edges/graph.tosa | diff - <(echo '0 43 32 32')
done

if nm --dynamic --defined-only "$(find "$work/prefix" -name libtosaref.so)" | grep -v ' tosaref_'; then
  echo "The library exports more than its interface." >&2
  exit 1
fi

examples/testbench/run.sh "$work/prefix" | tee "$work/log"
grep --quiet --extended-regexp '^[0-9]{5} results equal' "$work/log"
if examples/testbench/run.sh "$work/prefix" "-GTruncates=1'b1" &>"$work/log"; then
  echo "The testbench passes a unit that truncates." >&2
  exit 1
fi
grep 'the unit gives' "$work/log"

examples/datapath/run.sh "$work/prefix" | grep '^50000 sums equal'
if examples/datapath/run.sh "$work/prefix" -GFractionBits=24 &>"$work/log"; then
  echo "The testbench passes a unit that keeps a bit less." >&2
  exit 1
fi
grep 'the unit gives' "$work/log"
