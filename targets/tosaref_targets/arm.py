"""Arm's reference model, from tosa-tools."""

import json
import shutil
from pathlib import Path
from typing import ClassVar

from ._outcomes import Ending, Refused, Stage, Unsupported
from ._target import Target, version_of
from ._test import Test


class Arm(Target):
    # The tosa_reference_model on the PATH may be ours. Arm's is beside this program.
    tools: ClassVar = {"tosa-opt": "pip install tosa-tools"}

    def __init__(self, flags: list[str]) -> None:
        super().__init__(flags)
        self.model = str(Path(shutil.which("tosa-opt") or "").with_name("tosa_reference_model"))

    def versions(self) -> dict[str, str]:
        return {"tosa_reference_model": version_of(self.model)}

    def run(self, test: Test) -> None:
        files = json.loads(test.descriptor.read_bytes())
        for name in [files["tosa_file"], *files["ifm_file"]]:
            for each in test.descriptor.parent.glob(Path(name).stem + "*"):
                shutil.copy(each, test.folder)
        shutil.copy(test.descriptor, test.folder / "desc.json")
        (test.folder / "output").mkdir(exist_ok=True)
        words = ["--test_desc=desc.json", "--output_dir=output", f"--tosa_level={test.level}"]
        try:
            test.call(
                Stage.RUN, self.model, *words, *self.flags, env={"TOSA_MODEL_NO_BACKTRACE": "1"}
            )
        except Ending as ending:
            if ending.outcome == "error" and "Graph result: ERROR" in ending.output:
                lacked = [name for name in test.info["operators"] if name.startswith("VARIABLE")]
                raise (Unsupported if lacked else Refused)(ending.output) from ending
            raise
        shutil.copytree(test.folder / "output", test.output_dir, dirs_exist_ok=True)
