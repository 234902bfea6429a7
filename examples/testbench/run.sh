#!/usr/bin/env bash
# Usage: run.sh PREFIX [VERILATOR_FLAG...]
# Builds and runs the testbench against the tosaref that is installed in PREFIX.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
prefix=$(realpath "${1:?give the prefix of cmake --install}")
shift
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# Verilator hands paths to make, which splits them at spaces.
ln -s "$(dirname "$(find "$prefix"/lib* -name libtosaref.so -print -quit)")" "$work/lib"

"$prefix/bin/tosaref" hex "$here/desc.json" --output_dir "$work/vectors"
verilator --binary -j 0 --Mdir "$work" --top-module testbench "$@" \
  "$prefix/include/tosaref.sv" "$here/rescale_unit.sv" "$here/testbench.sv" \
  -LDFLAGS "-L$work/lib -Wl,-rpath,$work/lib -ltosaref" >/dev/null
"$work/Vtestbench" "+vectors=$work/vectors" "+graph=$here/graph.tosa"
