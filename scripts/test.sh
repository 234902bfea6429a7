#!/usr/bin/env bash
# Builds everything and runs the tests. Arguments go to ctest, such as -R kernels.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/build.sh all tests
ctest --preset release --parallel "$(nproc)" "$@"
