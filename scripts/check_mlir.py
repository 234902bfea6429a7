#!/usr/bin/env python3
"""Takes each valid test below some folders through MLIR, in each syntax.

The graph that tosaref reads back must give the same bits. With --tool, so must the graph that a
real parser prints, if it accepts the text. Its refusals are listed by cause.

    scripts/check_mlir.py suite --tool llvm22=mlir-opt-22 --tool generic=mlir-opt-22
"""

import argparse
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from os import cpu_count
from pathlib import Path

SYNTAXES = ["llvm24", "llvm22", "generic"]
SEPARATOR = "// -----\n"
# LLVM 24 prints it so, and reads it as the smallest scale.
NAN_SCALE = re.compile(r", \{[^}]*0xFF[^}]*\}>>")


def run(*command: str | Path, given: str | None = None) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, input=given, capture_output=True, text=True, check=False)


class Check:
    def __init__(self, tosaref: Path, work: Path, pool: ThreadPoolExecutor) -> None:
        self.tosaref = tosaref
        self.work = work
        self.pool = pool
        self.faults = 0

    def is_valid(self, test: Path) -> bool:
        return run(self.tosaref, "compare", test, test, "--threads=1").returncode == 0

    def difference(self, test: Path, text: str) -> str:
        """Empty if the text means what the test's graph does."""
        with tempfile.TemporaryDirectory(dir=self.work) as folder:
            graph = Path(folder, "graph.mlir")
            graph.write_text(text, encoding="utf-8")
            flags = ["--bit_exact", "--threads=1", "--output_dir", f"{folder}/difference"]
            outcome = run(self.tosaref, "compare", test, graph, *flags)
        return "" if outcome.returncode == 0 else outcome.stdout + outcome.stderr

    def compare_all(self, title: str, texts: dict[Path, str]) -> None:
        differences = zip(texts, self.pool.map(self.difference, texts, texts.values()), strict=True)
        faults = {test: text for test, text in differences if text}
        print(f"{title}: {len(texts) - len(faults)} of {len(texts)} give the same bits", flush=True)
        for test, text in list(faults.items())[:5]:
            print(f"{test}\n{text}")
        self.faults += len(faults)

    def written(self, tests: list[Path], syntax: str) -> dict[Path, str]:
        def convert(test: Path) -> str:
            return run(self.tosaref, "convert", test, "-", "--mlir", syntax).stdout

        return dict(zip(tests, self.pool.map(convert, tests), strict=True))


def printed_by(tool: str, texts: dict[Path, str]) -> dict[Path, str]:
    """One run of the tool reads all the texts. Those that it refuses are left out."""
    texts = {test: text for test, text in texts.items() if not NAN_SCALE.search(text)}
    outcome = run(tool, "--split-input-file", given=SEPARATOR.join(texts.values()))
    printed = dict(zip(texts, outcome.stdout.split(SEPARATOR), strict=True))
    owners = [test for test, text in texts.items() for _ in range(text.count("\n") + 1)]
    refused: dict[str, set[Path]] = defaultdict(set)
    for line, message in re.findall(r"<stdin>:(\d+):\d+: error: (.*)", outcome.stderr):
        cause = re.sub(r"tensor<.*|\d+", "", message)[:100]
        refused[cause].add(owners[int(line) - 1])
    for cause, tests in sorted(refused.items(), key=lambda each: -len(each[1])):
        print(f"  {len(tests)} refused: {cause}, such as {min(tests).parent.name}")
    return {test: text for test, text in printed.items() if text.strip()}


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--tosaref", type=Path, default=Path("build/bin/tosaref"))
    parser.add_argument("--tool", action="append", default=[], metavar="SYNTAX=PROGRAM")
    parser.add_argument(
        "--every", type=int, default=1, metavar="N", help="take only every Nth test"
    )
    flags = parser.parse_args()

    found = sorted(test for folder in flags.folders for test in folder.rglob("desc.json"))[
        :: flags.every
    ]
    with tempfile.TemporaryDirectory() as work, ThreadPoolExecutor(cpu_count()) as pool:
        check = Check(flags.tosaref, Path(work), pool)
        tests = [
            test
            for test, valid in zip(found, pool.map(check.is_valid, found), strict=True)
            if valid
        ]
        for syntax in SYNTAXES:
            texts = check.written(tests, syntax)
            check.compare_all(syntax, texts)
            for tool in [
                each.split("=", 1)[1] for each in flags.tool if each.startswith(f"{syntax}=")
            ]:
                check.compare_all(f"{syntax} through {Path(tool).name}", printed_by(tool, texts))
    return 1 if check.faults or not tests else 0


if __name__ == "__main__":
    sys.exit(main())
