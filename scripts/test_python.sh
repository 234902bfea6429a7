#!/usr/bin/env bash
# Usage: test_python.sh [PACKAGE [PYTEST_FLAG...]]
# Installs a wheel, or else this checkout, in a new virtual environment and runs the Python tests.
set -euo pipefail
root=$(realpath "$(dirname "$0")/..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

"$root/scripts/packages.sh" chromium llvm-22-tools mlir-22-tools
"${PYTHON:-python3}" -m venv "$work"
"$work/bin/pip" install --quiet --constraint "$root/scripts/python_tools.txt" "${1:-$root}[iree]" lit pytest
cd "$work"
PATH=$work/bin:$PATH pytest -p no:cacheprovider "$root/tests/python" "${@:2}"
