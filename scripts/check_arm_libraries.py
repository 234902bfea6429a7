#!/usr/bin/env python3
"""Runs Arm's own tools on our two stand-in libraries, over tests from Arm's generator.

Its runner makes each test's inputs with our generator, and runs the test. Its result checker then
judges each result, as it is and with one element changed, with our verifier and with Arm's.
It needs a Python that has tosa-tools 2026.11.0, with that package's scripts on the PATH.
"""

import argparse
import contextlib
import io
import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from tosa_tools.checker import tosa_result_checker
from tosa_tools.generator.datagenerator import GenerateLibrary

ARM = Path(sysconfig.get_path("purelib")) / "tosa_tools"
GENERATOR = "libtosa_reference_generate_lib.so"
VERIFIER = "libtosa_reference_verify_lib.so"
# Arm's values for the other generators come from its own random numbers and tables.
REPRODUCED = {"DOT_PRODUCT", "FIXED_DATA", "FULL_RANGE"}


def without_inputs(test: Path, copy: Path) -> None:
    shutil.copytree(test, copy, ignore=shutil.ignore_patterns("*.npy"))
    copy.chmod(0o755)


def run_tests(build: Path, work: Path, tally: Counter[str]) -> None:
    flags = [f"--generate-lib-path={build}/lib/{GENERATOR}"]
    flags += [f"--ref-model-path={build}/bin/tosa_reference_model", f"--jobs={os.cpu_count()}"]
    flags += ["--profile=all", "--extension=all", "--recursive", f"--test={work}"]
    subprocess.run(["tosa_verif_run_tests", *flags], cwd=work, capture_output=True, check=True)
    for case in ElementTree.parse(work / "result.xml").iter("testcase"):
        has_failed = case.find("failure") is not None or case.find("error") is not None
        is_skipped = case.find("skipped") is not None
        tally["runner: " + ("FAILED" if has_failed else "skipped" if is_skipped else "passed")] += 1
        if has_failed:
            print("The runner fails", case.get("name"))


def compare_inputs(test: Path, tally: Counter[str]) -> None:
    files = json.loads((test / "desc.json").read_bytes())
    arms = GenerateLibrary(ARM / "tosa_reference_model" / GENERATOR)
    arms.set_config(files)
    (test / "arm").mkdir()
    arms.write_numpy_files(test / "arm")
    for name, file in zip(files["ifm_name"], files["ifm_file"], strict=True):
        entry = files["meta"]["data_gen"]["tensors"][name]
        if entry["generator"] not in REPRODUCED or not (test / file).exists():
            continue
        if np.load(test / file).tobytes() == np.load(test / "arm" / file).tobytes():
            tally["inputs: equal"] += 1
        elif entry.get("dot_product_info", {}).get("s") == 3:
            tally["inputs: other in set 3, where Arm's uses the host's expf"] += 1
        else:
            tally["inputs: DIFFERENT"] += 1
            print("Other data for", name, "of", test.name)


def is_compliant(library: Path, test: Path, name: str, reference: Path, result: Path) -> bool:
    flags = [f"--verify-lib-path={library}", f"--test-path={test}", f"--ofm-name={name}"]
    bounds = reference.with_name("bounds_" + reference.name)
    flags += [f"--bnd-result-path={bounds}"] if bounds.exists() else []
    with contextlib.redirect_stdout(io.StringIO()):
        return bool(tosa_result_checker.main([*flags, str(reference), str(result)]) == 0)


def compare_verdicts(build: Path, test: Path, tally: Counter[str]) -> None:
    files = json.loads((test / "desc.json").read_bytes())
    for name, file in zip(files["ofm_name"], files["ofm_file"], strict=True):
        references = list(test.glob(f"{Path(file).stem}.*compliance_sut_run.npy"))
        results = list(test.glob(f"{Path(file).stem}.*refmodel_sut_run.npy"))
        if not references or not results or list(test.glob("*result*_scale*")):
            continue
        changed = np.load(results[0])
        changed.reshape(-1).view(np.uint8)[: changed.itemsize] ^= 1
        np.save(test / "changed.npy", changed)
        for result in results[0], test / "changed.npy":
            ours, arms = (
                is_compliant(folder / VERIFIER, test, name, references[0], result)
                for folder in (build / "lib", ARM / "tosa_reference_model")
            )
            if ours and not arms and changed.dtype == np.int64 and result == results[0]:
                tally["verdicts: only ours passes a right int64, which comes as int48"] += 1
                continue
            agreed = "both pass" if ours else "both fail"
            tally["verdicts: " + (agreed if ours == arms else "DIFFERENT")] += 1
            if ours != arms:
                print(f"Only {'ours' if ours else 'Arm'} passes", result.name, "of", test.name)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+", help="with desc.json in or below them")
    parser.add_argument("--build", type=Path, default="build")
    parser.add_argument("--every", type=int, default=1, help="take only every Nth test")
    options = parser.parse_args()
    build = options.build.resolve()
    found = sorted(path.parent for each in options.folders for path in each.rglob("desc.json"))
    tally: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as work:
        copies = {test: Path(work, test.name) for test in found[:: options.every]}
        for test, copy in copies.items():
            without_inputs(test, copy)
        run_tests(build, Path(work), tally)
        for copy in copies.values():
            compare_inputs(copy, tally)
            compare_verdicts(build, copy, tally)
    print("\n".join(f"{count:6} {what}" for what, count in sorted(tally.items())))
    return int(not tally["runner: passed"] or any(what.split()[1].isupper() for what in tally))


if __name__ == "__main__":
    sys.exit(main())
