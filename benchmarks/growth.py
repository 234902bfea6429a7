#!/usr/bin/env python3
"""Runs each command on a job, and on one ten times as large, from make_growing.

Prints by what factor the CPU time and the peak memory grow. Starting a process takes a fixed
share of both, so a factor below ten is usual.
"""

import argparse
import shlex
import tempfile
from pathlib import Path

from compare import measure

MODEL = "{bin}/tosa_reference_model --test_desc {job}/desc.json --threads 1 --output_dir {out}"
FOR_A_GRAPH = {
    "run": MODEL + "/run",
    "info": "{bin}/tosaref info {job}/test.tosa --tensors",
    "dump": MODEL + "/run --dump_dir {out}/dump",
    "diff": "{bin}/tosaref diff {job}/desc.json {out}/dump",
    "extract": "{bin}/tosaref extract {job}/desc.json --tensor y --output_dir {out}/extract",
    "conform": "{bin}/tosaref conform {job} --bit_exact",
}
FOR_A_SUITE = {
    "conform": "{bin}/tosaref conform {job} --bit_exact --jobs 1 --report_dir {out}/report",
    "merge": "{bin}/tosaref merge {out}/report --report_dir {out}/merged",
}


def costs(commands: dict[str, str], programs: Path, job: Path) -> list[tuple[float, float]]:
    with tempfile.TemporaryDirectory() as out:
        return [
            measure([word.format(bin=programs, job=job, out=out) for word in shlex.split(command)])
            for command in commands.values()
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", type=Path, nargs="+", help="folders that make_growing has written")
    parser.add_argument("--programs", type=Path, default=Path("build/bin"))
    options = parser.parse_args()

    print(f"{'':30}{'large ms':>10}{'factor':>8}{'large MiB':>11}{'factor':>8}")
    for kind in options.kinds:
        commands = FOR_A_GRAPH if (kind / "1/desc.json").exists() else FOR_A_SUITE
        small, large = (costs(commands, options.programs, kind / size) for size in ("1", "10"))
        for name, (ms, mib), (more_ms, more_mib) in zip(commands, small, large, strict=True):
            print(f"{kind.name:20}{name:10}{more_ms:10.0f}{more_ms / ms:8.1f}", end="")
            print(f"{more_mib:11.0f}{more_mib / mib:8.1f}", flush=True)


if __name__ == "__main__":
    main()
