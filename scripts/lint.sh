#!/usr/bin/env bash
# Runs every linter on every file that git tracks, after installing those that are missing.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/packages.sh clang-22 clang-format clang-tidy-22 git python3-dev python3-venv shellcheck
tools=build/python-tools
[[ -d $tools ]] || python3 -m venv "$tools"
"$tools/bin/pip" install --quiet 'mypy==1.*' 'ruff==0.12.*' ml_dtypes nanobind 'numpy==2.2.*'

scripts/check_layers.py
git ls-files '*.c' '*.cpp' '*.h' '*.hpp' | xargs clang-format --dry-run --Werror
git ls-files '*.sh' '*.sbatch' .ci/run cli/infer_shapes | xargs shellcheck
"$tools/bin/ruff" check --no-cache .
git ls-files '*.py' ':!tests' | xargs "$tools/bin/mypy" --strict --cache-dir build/mypy

# Version 22 skips system headers, which makes it five times as fast as Debian's default.
cmake --preset lint >/dev/null
ninja -C build/lint -t targets all | grep -o '^[^:]*\.pch' |
  xargs ninja -C build/lint tosaref_generated_headers >/dev/null
git ls-files '*.c' '*.cpp' | xargs -n 4 -P "$(nproc)" clang-tidy-22 --quiet -p build/lint
