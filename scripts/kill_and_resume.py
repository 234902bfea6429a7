#!/usr/bin/env python3
"""Kills `tosaref conform` at random moments and resumes it. Each run must end as an unbroken one.

tosaref and tosa_reference_model must be on the PATH.
"""

import argparse
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

# It passes most tests, fails some, and does not support others.
DEVICE = (
    "case {desc} in *fp16*) exit 77;; *bf16_special*) exit 1;; "
    "*) tosa_reference_model --test_desc {desc} --output_dir {output_dir};; esac"
)


def start(work: Path) -> "subprocess.Popen[bytes]":
    command = ["tosaref", "conform", "suite", "--sut", DEVICE, "--report_dir", "report", "--resume"]
    environment = os.environ | {"TMPDIR": str(work)}
    return subprocess.Popen(command, cwd=work, env=environment, stdout=subprocess.DEVNULL)


def take_results(work: Path) -> Any:
    results = json.loads((work / "report" / "results.json").read_text(encoding="utf-8"))
    for test in results["tests"]:
        del test["seconds"]
    shutil.rmtree(work / "report")
    return results


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    chance = random.Random(options.seed)

    # A device that outlives its runner may still be writing at the end.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        work = Path(folder)
        subprocess.run(["tosaref", "generate", work / "suite", "--operator", "abs,add"], check=True)
        began = time.monotonic()
        exit_code = start(work).wait()
        seconds = time.monotonic() - began
        unbroken = take_results(work)

        kills = runs = 0
        while kills < options.kills:
            runner = start(work)
            while kills < options.kills:
                time.sleep(chance.uniform(0, seconds / 3))
                runner.kill()
                if runner.wait() != -signal.SIGKILL:
                    break
                kills += 1
                runner = start(work)
            runs += 1
            if runner.wait() != exit_code or take_results(work) != unbroken:
                print(f"Run {runs} differs from the unbroken one, after {kills} kills in all.")
                return 1
    tests = len(unbroken["tests"])
    print(f"{runs} runs of {tests} tests equal the unbroken one, after {kills} kills.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
