#!/usr/bin/env python3
"""Checks that each folder includes only what docs/architecture.md allows it."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# From the bottom up. A folder may include itself and those before it.
LAYERS = ["core", "quant", "schema", "ops", "kernels", "reference_model", "verif", "conformance",
          "debug", "manual", "library", "cli", "python"]

# Lower folders that a folder must not know either.
STRANGERS = {"ops": {"schema"}, "kernels": {"schema", "ops"}, "cli": {"library"},
             "python": {"library"}}

# Libraries that belong to some folders alone, by the start of their headers' names.
LIBRARIES = {
    "flatbuffers/": {"schema"},
    "nlohmann/": {"schema", "conformance", "debug", "cli"},
    "cxxopts": {"cli"},
    "nanobind/": {"python"},
    "hwy/": {"kernels"},
    "sleef": {"quant"},
    "unsupported/Eigen/": {"ops", "kernels"},
    "Eigen/": {"ops", "kernels"},
}


def is_allowed(layer: str, header: str) -> bool:
    folder = header.split("/")[0]
    if folder in LAYERS:
        is_below = LAYERS.index(folder) <= LAYERS.index(layer)
        return is_below and folder not in STRANGERS.get(layer, set())
    if folder in {"..", "tests", "examples"}:
        return False
    return all(layer in users for start, users in LIBRARIES.items() if header.startswith(start))


def breaches(root: Path) -> Iterator[str]:
    for layer in LAYERS:
        for path in sorted([*(root / layer).rglob("*.h"), *(root / layer).rglob("*.cpp")]):
            for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), start=1):
                include = re.match(r'\s*#\s*include\s*["<](.+)[">]', line)
                if include and not is_allowed(layer, include[1]):
                    yield f"{path}:{number}: {layer}/ may not include {include[1]}"


def main() -> int:
    found = list(breaches(Path(sys.argv[1] if len(sys.argv) > 1 else ".")))
    print("\n".join(found) or "Every include points down the layout.")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
