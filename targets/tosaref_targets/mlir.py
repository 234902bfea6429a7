"""MLIR's own verifier and lowerings, through Linalg to LLVM, and its runner."""

import re
import shlex
import shutil
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar

from ._mlir_callers import ENTRY, with_check, with_raw_files
from ._outcomes import Stage, Unsupported
from ._target import Target, version_of
from ._test import Test

SUFFIX = "-22" if shutil.which("mlir-opt-22") or not shutil.which("mlir-opt") else ""
OPT = f"mlir-opt{SUFFIX}"
RUNNER = f"mlir-runner{SUFFIX}"

# The passes of --tosa-to-linalg-pipeline, without the validation for one fixed target.
FROM_TOSA = (
    "tosa-to-mlprogram,func.func(tosa-optional-decompositions,canonicalize,tosa-infer-shapes,"
    "tosa-make-broadcastable,tosa-to-scf,tosa-to-linalg-named,canonicalize,"
    "tosa-layerwise-constant-fold,tosa-make-broadcastable,tosa-to-linalg,tosa-to-tensor,"
    "tosa-to-arith{include-apply-rescale}),cse,canonicalize"
)
TO_LLVM = (
    "one-shot-bufferize{bufferize-function-boundaries allow-return-allocs-from-loops},"
    "convert-bufferization-to-memref,convert-linalg-to-loops,expand-strided-metadata,"
    "lower-affine,convert-scf-to-cf,func.func(convert-math-to-llvm),convert-math-to-libm,"
    "convert-vector-to-llvm,convert-to-llvm,reconcile-unrealized-casts"
)
# LLVM has no arithmetic for these, so MLIR calls a library.
NARROW_FLOATS = ("xf8E", "xf6E", "xf4E", "<f8E", "<f6E", "<f4E")
BY_LIBRARY = "convert-arith-to-apfloat,convert-math-to-apfloat,"
LIBRARIES = ["c_runner_utils", "apfloat_wrappers"]


def pipeline(passes: str) -> str:
    return f"--pass-pipeline=builtin.module({passes})"


def to_llvm(module: str) -> str:
    if any(each in module for each in NARROW_FLOATS):
        return pipeline(TO_LLVM.replace("convert-scf-to-cf,", "convert-scf-to-cf," + BY_LIBRARY))
    return pipeline(TO_LLVM)


def validation(test: Test) -> list[str]:
    def names(features: list[str]) -> str:
        return ",".join(each.removeprefix("EXT-").replace("-", "_").lower() for each in features)

    options = {
        "profiles": names(test.profiles),
        "extensions": names(test.extensions),
        "level": "none" if test.level == "NONE" else "8k",
        "specification_version": "1.0" if test.version == "1.0" else "1.1.draft",
    }
    target = " ".join(f"{key}={value}" for key, value in options.items() if value)
    return [f"--tosa-attach-target={target}", "--tosa-validate=strict-op-spec-alignment"]


class Mlir(Target):
    tools: ClassVar = dict.fromkeys([OPT, RUNNER], "apt install mlir-22-tools")
    lacks = (
        r"failed to legalize operation 'tosa\.|custom op 'tosa\.\w+' is unknown"
        r"|unregistered operation 'tosa\.|unknown +type `\w+` in dialect `tosa`"
        r"|Unknown extension name|global op must have a value"
    )

    def __init__(self, flags: list[str]) -> None:
        super().__init__(flags)
        self.syntax = "llvm22" if version_of(OPT).startswith("22.") else "generic"
        folder = Path(shutil.which(RUNNER) or "").resolve().parents[1] / "lib"
        found = [sorted(folder.glob(f"libmlir_{name}.*"))[:1] for name in LIBRARIES]
        libraries = ",".join(str(path) for each in found for path in each)
        self.runner = [
            RUNNER,
            "-e",
            ENTRY,
            "--entry-point-result=void",
            f"--shared-libs={libraries}",
        ]

    def run(self, test: Test) -> None:
        graph = test.write_graph("test.mlir", self.syntax).read_text(encoding="utf-8")
        if self.syntax == "llvm22" and re.search(r"tosa\.cast .*input_unsigned = true", graph):
            raise Unsupported("LLVM 22 would take CAST's input_unsigned for an annotation")
        test.call(Stage.VERIFY, OPT, "test.mlir", *validation(test), "-o", "/dev/null")
        source = "test.mlir"
        if self.flags:
            test.call(Stage.COMPILE, OPT, source, *self.flags, "-o", source := "optimised.mlir")
        test.call(Stage.COMPILE, OPT, source, pipeline(FROM_TOSA), "-o", "linalg.mlir")
        module = (test.folder / "linalg.mlir").read_text(encoding="utf-8")
        if left := [line.strip() for line in module.splitlines() if " = tosa." in line]:
            raise Unsupported(f"no pass has lowered {left[0]}")

        (test.folder / "caller.mlir").write_text(with_raw_files(module, test), encoding="utf-8")
        test.call(Stage.COMPILE, OPT, "caller.mlir", to_llvm(module), "-o", "llvm.mlir")
        (test.folder / "inputs.bin").write_bytes(b"".join(x.read().tobytes() for x in test.inputs))
        test.call(Stage.RUN, *self.runner, "llvm.mlir", stdin="inputs.bin", stdout="outputs.bin")
        with (test.folder / "outputs.bin").open("rb") as results:
            for output in test.outputs:
                output.write(results.read(output.size * output.dtype.itemsize))

    def _lit_test(self, test: Test, evidence: Mapping[str, Any]) -> tuple[list[str], str]:
        module = test.write_graph("test.mlir", self.syntax).read_text(encoding="utf-8")
        lines = [f"{OPT} %s {shlex.join(validation(test))} -o /dev/null"]
        passes = [self.flags, [pipeline(FROM_TOSA)], [to_llvm(module)]]
        steps = [shlex.join([OPT, *each]) for each in passes if each]
        steps[0] += " %s"
        if evidence["has_compiled"]:
            # A tensor's name must not pass for a check.
            prefix = f"CHECK{zlib.crc32(module.encode())}" if "CHECK" in module else "CHECK"
            module = with_check(module, test, evidence, prefix)
            steps.append(shlex.join(self.runner))
            steps += [f"FileCheck{SUFFIX} %s --check-prefix={prefix}"] if evidence["wrong"] else []
        return lines + " \\\n  | ".join(steps).splitlines(), module
