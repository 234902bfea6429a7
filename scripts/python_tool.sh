#!/usr/bin/env bash
# Usage: python_tool.sh PROGRAM PACKAGE...
# Installs packages from PyPI in build/python-tools, and prints the path of one of their programs.
set -euo pipefail
cd "$(dirname "$0")/.."

tools=$PWD/build/python-tools
[[ -d $tools ]] || { scripts/packages.sh python3-venv && python3 -m venv "$tools"; }
"$tools/bin/pip" install --quiet --disable-pip-version-check --constraint scripts/python_tools.txt "${@:2}" >&2
echo "$tools/bin/$1"
