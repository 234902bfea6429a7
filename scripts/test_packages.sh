#!/usr/bin/env bash
# Makes the .deb and the archive, unpacks each outside the checkout, and runs a graph from it.
# Then it builds and runs the C, C++ and SystemVerilog examples on the archive.
set -euo pipefail
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

scripts/packages.sh dpkg-dev file make verilator
scripts/build.sh
cpack --preset release -B "$work/packages" >/dev/null
mkdir "$work/prefix"
tar --extract --file "$work"/packages/*.tar.gz --directory "$work/prefix" --strip-components 1
dpkg-deb --extract "$work"/packages/*.deb "$work/deb"
dpkg-deb --field "$work"/packages/*.deb Depends | grep libsleef
ldd "$work"/prefix/{bin/tosaref,lib/libtosaref.so} | grep --count "$work/prefix/.*libsleef" | grep -x 2

for prefix in "$work"/{prefix,deb/usr}; do
  "$prefix/bin/tosaref" run examples/edges/{graph.tosa,picture.npy} | grep '0 43 32 32'
  version=$(PKG_CONFIG_PATH=$prefix/lib/pkgconfig pkg-config --modversion tosaref)
  [[ $("$prefix/bin/infer_shapes" --version) == "tosaref $version" ]]
  [[ $(dpkg-deb --field "$work"/packages/*.deb Version) == "$version" ]]
  ls "$prefix"/lib/libtosa_reference_{generate,verify}_lib.so "$prefix/share/tosaref/tosaref_targets/iree.py" \
    "$prefix"/share/{bash-completion/completions/tosaref,zsh/*/_tosaref,fish/*/tosaref.fish} \
    "$prefix"/share/doc/tosaref/licences/{cxxopts,FlatBuffers,fmt,Highway,libstdc++,nlohmann_json,SLEEF}/* >/dev/null

  read -ra flags < <(PKG_CONFIG_PATH=$prefix/lib/pkgconfig pkg-config --cflags --libs tosaref)
  cc examples/c_and_cpp/edge_scores.c "${flags[@]}" -o "$work/scores"
  LD_LIBRARY_PATH=$prefix/lib "$work/scores" examples/edges/graph.tosa | grep -x '0 43 32 32'
done

if cmake -B "$work/lacking" -G Ninja -DCMAKE_DISABLE_FIND_PACKAGE_{cxxopts,fmt}=ON &>"$work/log"; then
  echo "The build goes on without a library." >&2
  exit 1
fi
grep 'apt-get install libcxxopts-dev libfmt-dev$' "$work/log"

# Another flatc on the PATH, such as that of tosa-tools, must not be used.
ln -s /bin/false "$work/flatc"
PATH=$work:$PATH cmake -B "$work/other" -G Ninja -D TOSAREF_BUILD_TESTS=OFF >/dev/null
cmake --build "$work/other" --target tosaref_generated_headers >/dev/null

# The Highway that pkg-config names, as in a conda environment, comes before the system's.
install -D /dev/null "$work/environment/include/hwy/highway.h"
printf '%s\n' "includedir=$work/environment/include" Name:libhwy Description: Version:1 >"$work/environment/libhwy.pc"
PKG_CONFIG_PATH=$work/environment cmake -B "$work/other" -U HIGHWAY_INCLUDE_DIR >/dev/null
grep -x "HIGHWAY_INCLUDE_DIR:PATH=$work/environment/include" "$work/other/CMakeCache.txt"

cmake -S examples/c_and_cpp -B "$work/build" -G Ninja -D CMAKE_PREFIX_PATH="$work/prefix" \
  -D CMAKE_C_FLAGS='-std=c99 -Wall -Wextra -Wpedantic -Werror' \
  -D CMAKE_CXX_FLAGS='-std=c++17 -Wall -Wextra -Wpedantic -Werror' >/dev/null
cmake --build "$work/build"
for program in "$work"/build/edge_scores_{c,cpp,runner}; do
  # tests/examples/examples_test.cpp works these out.
  "$program" examples/edges/graph.tosa | diff - <(echo '0 43 32 32')
done

if nm --dynamic --defined-only "$(find "$work/prefix" -name libtosaref.so)" | grep -v ' tosaref_'; then
  echo "The library exports more than its interface." >&2
  exit 1
fi

cp -a "$work/prefix" "$work/my tools"
examples/testbench/run.sh "$work/my tools" | tee "$work/log"
grep --quiet --extended-regexp '^[0-9]{5} results equal' "$work/log"
if examples/testbench/run.sh "$work/prefix" "-GTruncates=1'b1" &>"$work/log"; then
  echo "The testbench passes a unit that truncates." >&2
  exit 1
fi
grep 'the unit gives' "$work/log"

verilator --binary -j 0 --Mdir "$work/variables" --top-module variables "$work/prefix/include/tosaref.sv" \
  tests/library/variables.sv -LDFLAGS "-L$work/prefix/lib -Wl,-rpath,$work/prefix/lib -ltosaref" >/dev/null
"$work/variables/Vvariables" +graph=tests/library/accumulator.mlir | grep -x 'The total is 11, 13'

examples/datapath/run.sh "$work/prefix" | grep '^50000 sums equal'
if examples/datapath/run.sh "$work/prefix" -GFractionBits=24 &>"$work/log"; then
  echo "The testbench passes a unit that keeps a bit less." >&2
  exit 1
fi
grep 'the unit gives' "$work/log"
