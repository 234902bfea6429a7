#!/usr/bin/env python3
"""Times whole runs of tosaref's tosa_reference_model beside another, on one thread.

Prints the least CPU time and the peak memory of each. The runs take turns, so the ratio holds even
on a busy machine.
"""

import argparse
import os
import re
import statistics
import subprocess
import tempfile
from pathlib import Path


def measure(command: list[str]) -> tuple[float, float]:
    """The CPU time in milliseconds, and the peak memory in MiB."""
    with tempfile.TemporaryDirectory() as folder:
        # A child of Python would start out with Python's own peak.
        peak = Path(folder) / "peak"
        child = subprocess.Popen(
            ["time", "-f", "%M", "-o", str(peak), *command],
            stdout=subprocess.DEVNULL,
            env={**os.environ, "TOSA_MODEL_NO_BACKTRACE": "1"},
        )
        _, status, usage = os.wait4(child.pid, 0)
        if status != 0:
            raise SystemExit(f"This fails: {' '.join(command)}")
        return 1000 * (usage.ru_utime + usage.ru_stime), int(peak.read_text()) / 1024


def measure_model(command: list[str]) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder:
        return measure([*command, "--output_dir", folder])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", help="the other tosa_reference_model")
    parser.add_argument("folders", type=Path, nargs="+", help="with desc.json in or below them")
    parser.add_argument("--ours", default="build/bin/tosa_reference_model")
    parser.add_argument("--only", default="", help="a regular expression on the test's name")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--precise", action="store_true", help="run both in precise mode")
    parser.add_argument("--instruction_set", help="ours")
    options = parser.parse_args()

    ours = [options.ours, "--threads=1"]
    ours += [f"--instruction_set={options.instruction_set}"] if options.instruction_set else []
    tests = sorted(path for folder in options.folders for path in folder.rglob("desc.json"))
    ratios = []
    print(f"{'':44}{'peer ms':>10}{'ours ms':>10}{'ratio':>8}{'peer MiB':>10}{'ours MiB':>10}")
    for test in tests:
        if not re.search(options.only, test.parent.name):
            continue
        flags = [f"--test_desc={test}", "--tosa_level=NONE", f"--precise_mode={options.precise:d}"]
        runs = [
            (measure_model([options.peer, *flags]), measure_model([*ours, *flags]))
            for _ in range(options.rounds)
        ]
        (peer_ms, peer_mib), (our_ms, our_mib) = map(min, zip(*runs, strict=True))
        ratios.append(peer_ms / our_ms)
        print(f"{test.parent.name:44}{peer_ms:10.1f}{our_ms:10.1f}{ratios[-1]:8.1f}", end="")
        print(f"{peer_mib:10.1f}{our_mib:10.1f}", flush=True)
    if not ratios:
        raise SystemExit("No test is found.")
    print(f"Geometric mean {statistics.geometric_mean(ratios):.1f}, least {min(ratios):.2f}")


if __name__ == "__main__":
    main()
