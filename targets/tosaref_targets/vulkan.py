"""Arm's ML SDK for Vulkan: its converter, and its emulation layer on any Vulkan driver."""

import json
import os
import subprocess
import sys
from typing import Any, ClassVar

import numpy as np

from ._outcomes import Stage
from ._target import Target, version_of
from ._test import Test

INSTALL = (
    "pip install ai-ml-emulation-layer-for-vulkan ai-ml-sdk-model-converter"
    " ai-ml-sdk-scenario-runner ai-ml-sdk-vgf-library"
)
PROGRAMS = ["model-converter", "vgf_dump", "scenario_runner"]


def layer_environment() -> dict[str, str]:
    """The layer's own program prints lines of the form `export NAME=VALUE:$NAME`."""
    said = subprocess.run(["emulation_layer"], capture_output=True, text=True, check=True).stdout
    settings = [line.removeprefix("export ").split("=", 1) for line in said.splitlines()[1:]]
    return {
        name: value.replace(f"${name}", os.environ.get(name, "")).rstrip(":")
        for name, value in settings
    }


def bind_each_once(scenario: Any) -> dict[str, str]:
    """Returns the resource that stands for each.

    The converter gives one binding to results that it has found equal, or equal to an input.
    """
    first: dict[tuple[int, int], str] = {}
    stand_ins = {}
    for command in scenario["commands"]:
        bindings = command["dispatch_graph"]["bindings"]
        for each in bindings:
            name = each["resource_ref"]
            stand_ins[name] = first.setdefault((each["set"], each["id"]), name)
        bindings[:] = [each for each in bindings if each["resource_ref"] in first.values()]
    return stand_ins


class Vulkan(Target):
    tools: ClassVar = dict.fromkeys([*PROGRAMS, "emulation_layer"], INSTALL)
    lacks = (
        r"failed to legalize operation|unregistered operation 'tosa\."
        r"|has not been declared by 'tosa\.variable'|Missing declared constant"
    )

    def __init__(self, flags: list[str]) -> None:
        super().__init__(flags)
        self.environment = layer_environment()
        # Without a driver every test would fail, and the implementation would get the blame.
        probe = subprocess.run(
            ["scenario_runner", "--scenario", "/dev/stdin"],
            input='{"resources": [], "commands": []}',
            env={**os.environ, **self.environment},
            capture_output=True,
            text=True,
            check=False,
        )
        if probe.returncode != 0:
            sys.exit(
                f"{probe.stdout}{probe.stderr}Vulkan does not start. Without a GPU, install "
                "conda-forge's mesa-lavapipe and libvulkan-loader, put the loader on "
                "LD_LIBRARY_PATH, and set VK_ICD_FILENAMES to share/vulkan/icd.d/lvp_icd.*.json"
            )

    def versions(self) -> dict[str, str]:
        return {program: version_of(program) for program in PROGRAMS}

    def run(self, test: Test) -> None:
        test.write_graph("test.mlir", "generic")
        test.call(
            Stage.COMPILE, "model-converter", "-i", "test.mlir", "-o", "test.vgf", *self.flags
        )
        template = test.call(Stage.COMPILE, "vgf_dump", "-i", "test.vgf", "--scenario-template")

        # A VGF file has no names, so the tensors go by their order.
        scenario = json.loads(template)
        tensors = [each["tensor"] for each in scenario["resources"] if "tensor" in each]
        sources = [each for each in tensors if "src" in each]
        for number, (entry, tensor) in enumerate(zip(sources, test.inputs, strict=True)):
            entry["src"] = f"input-{number}.npy"
            np.save(test.folder / entry["src"], tensor.read().reshape(entry["dims"]))
        results = [each for each in tensors if "dst" in each]
        for number, entry in enumerate(results):
            entry["dst"] = f"output-{number}.npy"
        files = {each["uid"]: each.get("src") or each.get("dst") for each in tensors}
        stand_ins = bind_each_once(scenario)
        (test.folder / "scenario.json").write_text(json.dumps(scenario, indent=2), encoding="utf-8")

        words = ["scenario_runner", "--scenario", "scenario.json", "--log-level", "error"]
        test.call(Stage.RUN, *words, env=self.environment)
        for entry, tensor in zip(results, test.outputs, strict=True):
            tensor.write(np.load(test.folder / files[stand_ins[entry["uid"]]]).tobytes())
