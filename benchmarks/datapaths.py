#!/usr/bin/env python3
"""Times tests on some kinds of datapath and on none, in turns, with one thread."""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

TOSAREF = Path(__file__).resolve().parent.parent / "build/bin/tosaref"
FP32 = {"accumulator": {"format": "fp32"}}
KINDS: dict[str, dict[str, object]] = {
    "fused": {**FP32, "products": "fused"},
    "4 lanes": {**FP32, "lanes": 4, "join": "tree"},
    "16 lanes": {**FP32, "lanes": 16, "join": "halves", "products": "fused"},
    "pairwise": {**FP32, "lanes": "all", "join": "tree"},
    "aligned": {**FP32, "products": "aligned", "block": {"size": 16, "fraction_bits": 25}},
}
ROUNDS = 3


def measure(descriptor: Path, flags: list[str]) -> tuple[float, int]:
    """The best time in milliseconds, and the number of products."""
    command = [str(TOSAREF), "bench", str(descriptor), "--threads=1", "--json", *flags]
    result = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    return result["min_ms"], sum(layer["macs"] for layer in result["layers"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tests", nargs="+", type=Path, help="folders with a desc.json")
    tests = parser.parse_args().tests
    with tempfile.TemporaryDirectory() as folder:
        flags: dict[str, list[str]] = {"none": []}
        for name, entry in KINDS.items():
            file = Path(folder) / name
            file.write_text(
                json.dumps({"format": "tosaref-datapath", "version": 1, "sums": [entry]})
            )
            flags[name] = ["--datapath", str(file)]
        for test in tests:
            rounds = [
                {name: measure(test / "desc.json", each) for name, each in flags.items()}
                for _ in range(ROUNDS)
            ]
            best = {name: min(each[name] for each in rounds) for name in flags}
            for name, (ms, products) in best.items():
                print(
                    f"{test.name:28} {name:9} {ms / best['none'][0]:6.2f} times as long, "
                    f"{products / ms / 1e3:6.0f} million products a second",
                    flush=True,
                )


if __name__ == "__main__":
    main()
