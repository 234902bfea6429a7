#!/usr/bin/env python3
"""Checks that each folder includes and names only what docs/architecture.md allows it."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# From the bottom up. A folder may include itself and those before it.
LAYERS = ["platform", "core", "quant", "schema", "ops", "mlir", "kernels", "reference_model",
          "verif", "harness", "analysis", "conformance", "debug", "search", "manual", "library",
          "cli", "python"]

# Lower folders that a folder must not know either.
STRANGERS = {"ops": {"schema"}, "kernels": {"schema", "ops", "mlir"},
             "debug": {"conformance"}, "cli": {"library"}, "python": {"library"}}

SYSTEM_HEADERS = ["sys/", "unistd.h", "fcntl.h", "dlfcn.h", "spawn.h", "poll.h", "sched.h",
                  "pthread.h", "signal.h", "csignal", "thread", "cpuid.h", "mach-o/",
                  "crt_externs.h"]

# Libraries that belong to some folders alone, by the start of their headers' names.
LIBRARIES = {
    "flatbuffers/": {"schema"},
    "nlohmann/": {"schema"},
    "cxxopts": {"cli"},
    "nanobind/": {"python"},
    "hwy/": {"kernels"},
    "sleef": {"quant"},
} | {header: {"platform"} for header in SYSTEM_HEADERS}

# Elsewhere, code asks an operator's description what kind it is.
MAY_NAME_OPERATORS = [
    "core/op.cpp",
    "ops/",
    "kernels/",  # each names those that it implements
    # These build graphs of certain operators.
    "core/region_builder.cpp",
    "conformance/catalogue/control_boundaries.cpp",
    "conformance/catalogue/graph_rule_recipes.cpp",
    "conformance/catalogue/identity_twins.cpp",
    "conformance/catalogue/pattern_recipes.cpp",
    "conformance/catalogue/random_graph.cpp",
    "conformance/catalogue/scenario_recipes.cpp",
    "conformance/catalogue/sketch.cpp",
    "conformance/catalogue/subgraphs.cpp",
    "conformance/runner/trivial_test.cpp",
    "debug/diff/layout.cpp",
    "debug/diff/mistakes/",
    "harness/device_trial.cpp",
    "reference_model/lone_operator.cpp",
    # What the file formats do for single operators.
    "schema/graph/",
    "mlir/",
]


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
                name = re.search(r"\bOp::(?!UNKNOWN)\w+|using enum Op\b", line)
                place = path.relative_to(root).as_posix()
                if name and not place.startswith(tuple(MAY_NAME_OPERATORS)):
                    yield f"{path}:{number}: {name[0]}; ask the operator's description instead"


def twin_types(root: Path) -> Iterator[str]:
    """The linker would silently take two types of one name in one namespace for the same."""
    homes: dict[str, Path] = {}
    for path in sorted(path for layer in LAYERS for path in (root / layer).rglob("*.h")):
        text = path.read_text(encoding="utf-8")
        namespace = re.search(r"^namespace ([\w:]+) \{", text, re.MULTILINE)
        for name in re.findall(r"^(?:class|struct|enum|enum class) (\w+) [:{]", text, re.MULTILINE):
            home = homes.setdefault(f"{namespace[1] if namespace else ''}::{name}", path)
            if home != path:
                yield f"{path}: {home} has a type called {name} too"


def main() -> int:
    root = Path(sys.argv[1] if len(sys.argv) > 1 else ".")
    found = [*breaches(root), *twin_types(root)]
    print("\n".join(found) or "Every folder keeps to its place in the layout.")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
