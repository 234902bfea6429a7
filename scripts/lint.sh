#!/usr/bin/env bash
# Usage: lint.sh [alone]
# Runs every linter on every file that git tracks, after installing those that are missing.
# clang-tidy reads the files of a folder as one. "alone" takes three times as long, and also finds
# a missing #include or an unused using-declaration.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/packages.sh clang-22 clang-format clang-tidy-22 git python3-dev shellcheck
tools=$(scripts/python_tool.sh '' mypy ruff mkdocs ml_dtypes nanobind 'numpy==2.2.*')

scripts/check_layers.py
git ls-files '*.c' '*.cpp' '*.h' '*.hpp' | xargs clang-format --dry-run --Werror
git ls-files '*.sh' '*.bash' '*.sbatch' .ci cli/infer_shapes python/tosa_reference_model | xargs shellcheck
"$tools/ruff" check --no-cache .
git ls-files '*.py' ':!tests' | xargs "$tools/mypy" --strict --cache-dir build/mypy

# Debian has no actionlint, and conda-forge has.
if command -v micromamba >/dev/null; then
  [[ -d build/actionlint ]] || micromamba create --quiet --yes --prefix "$PWD/build/actionlint" --channel conda-forge actionlint
  build/actionlint/bin/actionlint
else
  echo "Without micromamba, the GitHub workflow is not checked." >&2
fi

# Version 22 skips system headers, which makes it five times as fast as Debian's default.
by_folder=ON
[[ ${1:-} != alone ]] || by_folder=OFF
cmake --preset lint -D TOSAREF_UNITY_BUILD=$by_folder >/dev/null
ninja -C build/lint -t targets all | grep -o '^[^:]*\.pch' |
  xargs ninja -C build/lint tosaref_generated_headers >/dev/null
mapfile -t folders < <(grep -oP '"file": "\K.*/Unity/[^"]*' build/lint/compile_commands.json)
mapfile -t others < <(git ls-files '*.c' '*.cpp' |
  grep -vxFf <(cut -s -d '"' -f 2 /dev/null "${folders[@]}" | xargs -r realpath --relative-to=.))
printf '%s\0' "${folders[@]}" "${others[@]}" |
  xargs -0 -n 1 -P "$(nproc)" clang-tidy-22 --quiet -p build/lint
