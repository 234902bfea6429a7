#!/usr/bin/env bash
# Usage: sanitize.sh memory|quick|threads [CTEST_ARGUMENT...]
# Runs the tests under the address, undefined-behaviour and leak sanitizers, or the thread sanitizer.
# "quick" is "memory" without optimisation, which compiles sooner, and without the long tests.
set -euo pipefail
cd "$(dirname "$0")/.."

long_tests=()
case ${1:-} in
  memory) preset=sanitize ;;
  quick)
    preset=sanitize-quick
    long='^(suite|exhaustive|exact|fusion|kernels|soundness|probe|guide):|^catalogue: every case|^rules: a case just'
    long+="|^prove: (a loop goes|branches that share)"
    long_tests=(--exclude-regex "$long|^kept weights: (a large|every type)|^diff: another order")
    ;;
  threads) preset=sanitize-threads ;;
  *) sed -n '2s/# //p' scripts/sanitize.sh >&2 && exit 2 ;;
esac

scripts/packages.sh clang-22 libclang-rt-22-dev llvm-22
cmake --preset "$preset" >/dev/null
cmake --build "build/$preset" --target tests --parallel "$(nproc)" >&2
# The usual exit code of a sanitizer, 1, is also a verdict that a test may expect.
export {ASAN,LSAN,UBSAN,TSAN}_OPTIONS=exitcode=70:halt_on_error=1:print_stacktrace=1
ctest --test-dir "build/$preset" --output-on-failure --parallel "$(nproc)" "${long_tests[@]}" "${@:2}"
