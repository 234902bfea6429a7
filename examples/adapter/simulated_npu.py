"""An adapter for `tosaref conform SUITE --target simulated_npu.py`.

tosaref's Python package stands in for a vendor's simulator, which has only integers.
"""

from typing import ClassVar

import tosaref
from tosaref_targets import Refused, Stage, Target, Test, Unsupported


class SimulatedNpu(Target):
    tools: ClassVar = {"tosaref": "pip install tosaref"}

    def __init__(self, flags: list[str]) -> None:
        super().__init__(flags)
        self.simulator = tosaref.Model  # whatever is slow to start: the adapter stays alive

    def run(self, test: Test) -> None:
        if any(each.type.startswith(("fp", "bf")) for each in test.inputs + test.outputs):
            raise Unsupported("the NPU has no floats")
        test.write_graph("test.mlir", "generic")
        # A command is noted in repeat.sh, and its stage says how a failure counts.
        test.call(Stage.COMPILE, "tosaref", "convert", "test.mlir", "program.tosa", *self.flags)
        try:
            program = self.simulator(test.folder / "program.tosa")
            results = program.run([each.read() for each in test.inputs])
        except tosaref.Error as error:
            raise Refused(str(error)) from error
        for output, result in zip(test.outputs, results, strict=True):
            output.write(result)
