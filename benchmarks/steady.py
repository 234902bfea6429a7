#!/usr/bin/env python3
"""Times loaded models on one thread and on two, and measures their memory.

The rates are those of one thread. The last column is the peak of the whole process.
"""

import argparse
import json
import re
import subprocess
import tempfile
from pathlib import Path
from typing import Any


def bench(command: list[str]) -> Any:
    with tempfile.NamedTemporaryFile("r") as peak:
        printed = subprocess.check_output(["time", "-f", "%M", "-o", peak.name, *command])
        return json.loads(printed) | {"peak_mib": int(peak.read()) / 1024}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+", help="with desc.json in or below them")
    parser.add_argument("--tosaref", default="build/bin/tosaref")
    parser.add_argument("--only", default="", help="a regular expression on the test's name")
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--instruction_set")
    options = parser.parse_args()

    flags = [f"--instruction_set={options.instruction_set}"] if options.instruction_set else []
    titles = ["ms", "GMAC/s", "GB/s", "2 threads", "file MiB", "peak MiB"]
    print(f"{'':44}", *(f"{title:>9}" for title in titles))
    for test in sorted(path for folder in options.folders for path in folder.rglob("desc.json")):
        if not re.search(options.only, test.parent.name):
            continue
        command = [options.tosaref, "bench", "--json", "--tosa_level=NONE", *flags, str(test)]
        runs = [bench([*command, f"--threads={n}"]) for n in (1, 2) * options.rounds]
        one, two = (min(runs[i::2], key=lambda x: x["median_ms"]) for i in (0, 1))
        ms = one["median_ms"]
        rates = [sum(x[key] for x in one.get("layers", [])) / ms / 1e6 for key in ("macs", "bytes")]
        size = (test.parent / json.loads(test.read_bytes())["tosa_file"]).stat().st_size
        cells = [*rates, ms / two["median_ms"], size / 2**20, one["peak_mib"]]
        print(f"{test.parent.name[-44:]:44} {ms:9.3f}", *(f"{x:9.2f}" for x in cells), flush=True)


if __name__ == "__main__":
    main()
