"""IREE's compiler for the CPU, and its runtime."""

import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from ._outcomes import Ending, Stage
from ._target import Target, version_of
from ._tensors import Tensor, packed, unpacked
from ._test import Test

INSTALL = "pip install iree-base-compiler iree-base-runtime"
FOR_THE_CPU = [
    "--iree-input-type=tosa",
    "--iree-hal-target-device=local",
    "--iree-hal-local-target-device-backends=llvm-cpu",
    "--iree-llvmcpu-target-cpu=generic",
]
RUN_MAIN = ["iree-run-module", "--device=local-sync", "--function=main"]


def type_of(tensor: Tensor) -> str:
    return tensor.spelled("i64" if tensor.type == "int48" else None)


def is_packed(tensor: Tensor) -> bool:
    return 1 < tensor.bits < 8


def items_in(file: Path, tensor: Tensor) -> bytes:
    data = np.fromfile(file, np.uint8) if file.exists() else np.empty(0, np.uint8)
    # A file that is too short stays so, and is refused for its size.
    if is_packed(tensor) and 8 * data.size >= tensor.size * tensor.bits:
        return unpacked(data, tensor.bits, tensor.size).tobytes()
    if tensor.type == "int48" and data.size % 8 == 0:
        # IREE goes on with all 64 bits. So a value past 48 is wrong, and must not wrap to be right.
        return np.clip(data.view("<i8"), -(2**47), 2**47 - 1).tobytes()
    return data.tobytes()


class Iree(Target):
    tools: ClassVar = dict.fromkeys(["iree-compile", "iree-opt", "iree-run-module"], INSTALL)
    lacks = (
        r"failed to legalize operation 'tosa\.|custom op 'tosa\.\w+' is unknown"
        r"|illegal operations were found in the compiler input|requires extension"
        r"|failed to legalize operation 'arith\.(ext|trunc)f'.*f[468]E"
    )

    def versions(self) -> dict[str, str]:
        return {"iree-compile": version_of("iree-compile")}

    def _compile(self, test: Test) -> None:
        test.write_graph("test.mlir", "llvm24")
        flags = [*FOR_THE_CPU, *self.flags]
        try:
            test.call(Stage.COMPILE, "iree-compile", *flags, "test.mlir", "-o", "test.vmfb")
        except Ending as ending:
            if ending.outcome == "compiler_error":
                # The one program verifies and compiles. Its parser alone tells which has failed.
                test.call(Stage.VERIFY, "iree-opt", "test.mlir", "-o", "/dev/null")
            raise

    def run(self, test: Test) -> None:
        self._compile(test)
        words = [*RUN_MAIN, "--module=test.vmfb"]
        for number, tensor in enumerate(test.inputs):
            items = tensor.read().ravel()
            data = packed(items, tensor.bits) if is_packed(tensor) else items
            data.tofile(test.folder / f"input-{number}.bin")
            words.append(f"--input={type_of(tensor)}=@input-{number}.bin")
        words += [f"--output=@output-{number}.bin" for number in range(len(test.outputs))]
        test.call(Stage.RUN, *words)
        for number, tensor in enumerate(test.outputs):
            tensor.write(items_in(test.folder / f"output-{number}.bin", tensor))

    def _lit_test(self, test: Test, evidence: Mapping[str, Any]) -> tuple[list[str], str]:
        def given(flag: str, tensors: list[Tensor], facts: list[Any]) -> list[str]:
            return [
                f'{flag}="{type_of(tensor)}={each["elements"]}"'
                for tensor, each in zip(tensors, facts, strict=True)
            ]

        lines = [f"iree-compile %s -o %t.vmfb {shlex.join([*FOR_THE_CPU, *self.flags])}"]
        if evidence["has_compiled"]:
            words = [shlex.join(RUN_MAIN) + " --module=%t.vmfb"]
            words += given("--input", test.inputs, evidence["inputs"])
            expected = given("--expected_output", test.outputs, evidence["outputs"])
            for number in range(len(expected)):
                if number != evidence["output"]:
                    expected[number] = '--expected_output="(ignored)"'
            words += expected
            wrong = evidence["wrong"]
            element = test.outputs[evidence["output"]].mlir_element
            if wrong and wrong["is_sign_of_zero"]:
                if "nan" in evidence["outputs"][evidence["output"]]["elements"]:
                    return [], ""  # a comparison of bytes would also fix a NaN's sign
                words.append("--equality_mode=exact")
            elif wrong and element in ("f16", "bf16", "f32"):
                words.append(
                    f"--expected_{element}_threshold={wrong['widest_bound']} --expected_rtol=0"
                )
            lines += " \\\n  ".join(words).splitlines()
        return lines, test.write_graph("test.mlir", "llvm24").read_text(encoding="utf-8")
