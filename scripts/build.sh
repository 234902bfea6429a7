#!/usr/bin/env bash
# Leaves a release build in build/bin, after installing any package that is missing.
# Arguments name the CMake targets to build; the default is the programs and the example plug-in.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/packages.sh
[[ -f build/build.ninja ]] || cmake --preset release >&2
cmake --build --preset release --target "${@:-all}" >&2
