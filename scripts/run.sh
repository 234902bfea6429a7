#!/usr/bin/env bash
# Builds, then runs the test that a descriptor describes. Further arguments go to the model.
set -euo pipefail
scripts=$(dirname "$0")

if (($# == 0)); then
  echo "Usage: $0 path/desc.json [flags of tosa_reference_model]" >&2
  exit 3
fi
"$scripts/build.sh" tosa_reference_model
"$scripts/../build/bin/tosa_reference_model" --test_desc "$@"
echo "The run is valid. Its outputs are the files that $1 lists under ofm_file."
