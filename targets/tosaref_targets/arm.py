"""Arm's reference model, from tosa-tools."""

import shutil
from pathlib import Path
from typing import ClassVar

from ._outcomes import Ending, Refused, Stage, Unsupported
from ._target import Target
from ._test import Test


class Arm(Target):
    # The tosa_reference_model on the PATH may be ours. Arm's is beside this program.
    tools: ClassVar = {"tosa-opt": "pip install tosa-tools"}

    def __init__(self, flags: list[str]) -> None:
        super().__init__(flags)
        self.model = Path(shutil.which("tosa-opt") or "").with_name("tosa_reference_model")

    def versions(self) -> dict[str, str]:
        # The model's --version is that of the specification.
        found = self.model.parents[1].glob("lib/*/*-packages/tosa_tools-*.dist-info")
        return {"tosa-tools": next((each.stem.split("-")[1] for each in found), "unknown")}

    def run(self, test: Test) -> None:
        words = [f"--test_desc={test.descriptor}", f"--output_dir={test.output_dir}"]
        words += [f"--tosa_level={test.level}", *self.flags]
        try:
            test.call(Stage.RUN, self.model, *words, env={"TOSA_MODEL_NO_BACKTRACE": "1"})
        except Ending as ending:
            if ending.outcome == "error" and "Graph result: ERROR" in ending.output:
                # It has none of these operators, and calls a graph with one an error.
                lacked = [name for name in test.info["operators"] if name.startswith("VARIABLE")]
                raise (Unsupported if lacked else Refused)(ending.output) from ending
            raise
