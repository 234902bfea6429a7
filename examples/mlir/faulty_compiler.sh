#!/bin/sh
# Usage: faulty_compiler.sh DESCRIPTOR OUTPUT_DIR
# Stands for a compiler with a faulty pass: it loses a CLAMP's lower limit of 0.
set -e
mlir-opt-22 --canonicalize "$(dirname "$1")/test.mlir" |
  sed 's/min_val = 0.000000e+00/min_val = -6.0/' >"$2/compiled.mlir"
tosa_reference_model --test_desc "$1" --tosa_file "$2/compiled.mlir" --output_dir "$2"
