#!/usr/bin/env bash
# Installs the last commit with pip, from an sdist and from a git URL, and runs a graph with each.
# Each of the two compiles everything.
set -euo pipefail
cd "$(dirname "$0")/.."
checkout=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

scripts/packages.sh git python3-dev
git clone --quiet . "$work/clone"
"$(scripts/python_tool.sh pyproject-build build)" --sdist --outdir "$work" "$work/clone" >/dev/null
cd "$work"
for source in "$work"/tosaref-*.tar.gz "git+file://$checkout"; do
  python3 -m venv --clear environment
  environment/bin/pip install --quiet "$source"
  environment/bin/tosaref run "$checkout"/examples/edges/{graph.tosa,picture.npy} | grep '0 43 32 32'
  environment/bin/python -c 'import tosaref; print(tosaref.__version__)'
done
