#!/usr/bin/env bash
# Usage: site.sh [serve]
# Builds the documents into a searchable site in build/site. A broken link fails it.
set -euo pipefail
cd "$(dirname "$0")/.."

PYTHONDONTWRITEBYTECODE=1 "$(scripts/python_tool.sh mkdocs mkdocs)" "${1:-build}" --strict
