#!/usr/bin/env python3
"""Times whole runs of tosaref's tosa_reference_model beside another, on one thread.

Prints the least CPU time and the peak memory of each. The runs take turns, so the ratio holds even
on a busy machine. The ceiling is the ratio if reading, checking and planning took no time, and a
first run no more than a steady one.
"""

import argparse
import json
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
            env={**os.environ, "OMP_NUM_THREADS": "1", "TOSA_MODEL_NO_BACKTRACE": "1"},
        )
        _, status, usage = os.wait4(child.pid, 0)
        if status != 0:
            raise SystemExit(f"This fails: {' '.join(command)}")
        return 1000 * (usage.ru_utime + usage.ru_stime), int(peak.read_text()) / 1024


def measure_model(command: list[str]) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder:
        return measure([*command, "--output_dir", folder])


def least_ms(folder: Path, test: Path, flags: list[str]) -> float:
    """A process that only starts and maps the graph, plus one run of a loaded model."""
    graph = test.parent / json.loads(test.read_bytes())["tosa_file"]
    bench = [str(folder / "tosaref"), "bench", "--json", "--tosa_level=NONE", *flags, str(test)]
    steady: float = json.loads(subprocess.check_output(bench))["min_ms"]
    return measure([str(folder / "least_process"), str(graph)])[0] + steady


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", help="the other tosa_reference_model")
    parser.add_argument("folders", type=Path, nargs="+", help="with desc.json in or below them")
    parser.add_argument("--ours", default="build/bin/tosa_reference_model")
    parser.add_argument("--only", default="", help="a regular expression on the test's name")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--precise", action="store_true", help="run both in precise mode")
    parser.add_argument("--instruction_set", help="ours")
    parser.add_argument("--ceiling", action="store_true", help="print that too")
    options = parser.parse_args()

    ours = [options.ours, "--threads=1"]
    ours += [f"--instruction_set={options.instruction_set}"] if options.instruction_set else []
    tests = sorted(path for folder in options.folders for path in folder.rglob("desc.json"))
    ratios, ceilings = [], []
    print(f"{'':44}{'peer ms':>10}{'ours ms':>10}{'ratio':>8}", end="")
    print(f"{'peer MiB':>10}{'ours MiB':>10}{'ceiling' * options.ceiling:>10}")
    for test in tests:
        if not re.search(options.only, test.parent.name):
            continue
        flags = [f"--test_desc={test}", "--tosa_level=NONE", f"--precise_mode={options.precise:d}"]
        peer_runs, our_runs, least = [], [], []
        for _ in range(options.rounds):
            peer_runs.append(measure_model([options.peer, *flags]))
            our_runs.append(measure_model([*ours, *flags]))
            if options.ceiling:
                least.append(least_ms(Path(options.ours).parent, test, ours[1:]))
        (peer_ms, peer_mib), (our_ms, our_mib) = min(peer_runs), min(our_runs)
        ratios.append(peer_ms / our_ms)
        print(f"{test.parent.name:44}{peer_ms:10.1f}{our_ms:10.1f}{ratios[-1]:8.1f}", end="")
        print(f"{peer_mib:10.1f}{our_mib:10.1f}", end="")
        if least:
            ceilings.append(peer_ms / min(least))
            print(f"{ceilings[-1]:10.1f}", end="")
        print(flush=True)
    if not ratios:
        raise SystemExit("No test is found.")
    print(f"Geometric mean {statistics.geometric_mean(ratios):.1f}, least {min(ratios):.2f}")
    if ceilings:
        print(f"Ceiling {statistics.geometric_mean(ceilings):.1f}, least {min(ceilings):.2f}")


if __name__ == "__main__":
    main()
