#!/usr/bin/env python3
"""Prints the tables of docs/implementations.md, from the tests of TOSA 1.0 in some reports.

    scripts/implementation_tables.py IREE=report-1,report-2 MLIR=report-3
"""

import json
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

Tests = list[Any]


def tests_in(folders: str) -> Tests:
    reports = [Path(each, "results.json").read_bytes() for each in folders.split(",")]
    tests = [test for report in reports for test in json.loads(report)["tests"]]
    return [test for test in tests if "1.1" not in test.get("needs", ["1.1"])]


def cell(tests: Tests) -> str:
    counts = Counter(test["status"].replace("known_failure", "failed") for test in tests)
    parts = [counts["passed"] + counts["unpredictable"], counts["failed"], counts["unsupported"]]
    return "all" if parts[0] and not any(parts[1:]) else " / ".join(map(str, parts))


def table(title: str, runs: dict[str, Tests], keys_of: Callable[[Any], list[str]]) -> Iterator[str]:
    """Leaves out the rows in which all pass."""
    groups: dict[str, dict[str, Tests]] = defaultdict(lambda: defaultdict(list))
    for name, tests in runs.items():
        for test in tests:
            for key in keys_of(test) if test["status"] != "skipped" else []:
                groups[key][name].append(test)
    yield f"| {title} | {' | '.join(runs)} |"
    yield "|---" * (len(runs) + 1) + "|"
    for key, group in sorted(groups.items()):
        if set(cells := [cell(group[name]) for name in runs]) != {"all"}:
            yield f"| {key} | {' | '.join(cells)} |"


def features_of(test: Any) -> list[str]:
    if test["negative"]:
        return ["Invalid graphs"]
    return [each for each in test["needs"] if each.startswith("EXT-")] or test["needs"]


def main() -> None:
    runs = {name: tests_in(folders) for name, folders in (x.split("=") for x in sys.argv[1:])}
    print(*table("Tests of", runs, features_of), sep="\n", end="\n\n")
    print(*table("Operator", runs, lambda x: [] if x["negative"] else [x["operator"]]), sep="\n")


if __name__ == "__main__":
    main()
