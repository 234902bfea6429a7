#!/usr/bin/env python3
"""Compares each of NVIDIA's presets with MMA-Sim, bit for bit.

It needs the package tosaref, and `pip install mmasim ninja`, which brings PyTorch.
"""

import sys
import tempfile
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np
import torch
from mmasim.nv_ptx.sim import MMA, WGMMA, TCGen05MMA
from numpy.typing import NDArray

import tosaref

# By MMA-Sim's name: numpy's type, torch's and MLIR's.
TYPES = {
    "f16": (np.float16, torch.float16, "f16"),
    "bf16": (ml_dtypes.bfloat16, torch.bfloat16, "bf16"),
    "e4m3": (ml_dtypes.float8_e4m3fn, torch.float8_e4m3fn, "f8E4M3FN"),
    "e5m2": (ml_dtypes.float8_e5m2, torch.float8_e5m2, "f8E5M2"),
}
FP8 = ["e4m3", "e5m2"]
UNITS = [
    ("volta", MMA, "Volta", "m8n8k4.f32.{0}.{0}.f32", 4, ["f16"]),
    ("ampere", MMA, "Ampere", "m16n8k16.f32.{0}.{0}.f32", 16, ["f16", "bf16"]),
    ("ada", MMA, "Ada Lovelace", "m16n8k16.f32.{0}.{0}.f32", 16, ["f16", "bf16"]),
    ("ada", MMA, "Ada Lovelace", "m16n8k32.f32.{0}.{0}.f32", 32, FP8),
    ("hopper", MMA, "Hopper", "m16n8k16.f32.{0}.{0}.f32", 16, ["f16", "bf16"]),
    ("hopper", WGMMA, "Hopper", "m64n8k32.f32.{0}.{0}", 32, FP8),
    ("blackwell", MMA, "Blackwell", "m16n8k16.f32.{0}.{0}.f32", 16, ["f16", "bf16"]),
    ("blackwell", TCGen05MMA, "Blackwell", "m64n8k32.kind::f8f6f4.f32.{0}.{0}", 32, FP8),
]
ROWS, COLUMNS = 400, 250

# A convolution's bias is the unit's first accumulator.
GRAPH = """func.func @main(%a: {a}, %b: {b}, %c: {c}) -> {d} {{
  %zero = "tosa.const"() <{{values = dense<0.0> : {zero}}}> : () -> {zero}
  %d = tosa.conv2d %a, %b, %c, %zero, %zero {{acc_type = f32, dilation = array<i64: 1, 1>,
    pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}}
    : ({a}, {b}, {c}, {zero}, {zero}) -> {d}
  return %d : {d}
}}"""


def operands(random: np.random.Generator, dtype: Any, count: int, length: int) -> NDArray[Any]:
    """Rows of each size, down to subnormals, some with zeros, special values or repeats."""
    info = ml_dtypes.finfo(dtype)  # type: ignore[no-untyped-call]
    least, most = info.minexp - info.nmant, info.maxexp - 1
    # Products of two tiny ones lie at the accumulator's last bit.
    tiny = info.minexp // 2 - 10
    centres = random.choice([0, 0, least, info.minexp, tiny, tiny, tiny + 4, most // 2], (count, 1))
    spreads = random.choice([1, 4, 16], (count, 1))
    exponents = np.minimum(centres + spreads * random.uniform(-1, 1, (count, length)), most - 1)
    rows = random.uniform(-2, 2, (count, length)) * 2.0 ** np.floor(exponents)
    rows[random.random(rows.shape) < random.choice([0, 0, 0.5, 0.95], (count, 1))] = 0
    # Where one operand repeats and the other alternates, the products cancel.
    rows[::3, 1::2] = rows[::3, ::2] * random.choice([1, -1], (len(rows[::3]), 1))
    special = random.random(rows.shape) < 0.05 / length
    rows[special] = random.choice([np.inf, -np.inf, np.nan, -0.0, float(info.max)], special.sum())
    with np.errstate(all="ignore"):
        return np.asarray(rows, dtype)


def count_differences(preset: str, unit: Any, name: str, step: int) -> int:
    dtype, torch_type, spelling = TYPES[name]
    random = np.random.default_rng(1)
    length = 2 * step
    a, b = operands(random, dtype, ROWS, length), operands(random, dtype, COLUMNS, length)
    c = operands(random, np.float32, COLUMNS, 2)[:, 0].copy()
    c[::2] = 0
    text = GRAPH.format(
        a=f"tensor<{ROWS}x1x1x{length}x{spelling}>",
        b=f"tensor<{COLUMNS}x1x1x{length}x{spelling}>",
        c=f"tensor<{COLUMNS}xf32>",
        d=f"tensor<{ROWS}x1x1x{COLUMNS}xf32>",
        zero=f"tensor<1x{spelling}>",
    )
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "graph.mlir").write_text(text)
        model = tosaref.Model(Path(folder) / "graph.mlir", datapath=preset, engine="check")
    (ours,) = model.run([a[:, None, None], b[:, None, None], c])

    def tensor(array: NDArray[Any]) -> Any:
        return torch.from_numpy(array.view(f"i{array.itemsize}").copy()).view(torch_type)

    theirs = torch.from_numpy(np.tile(c, ROWS))
    rows, columns = np.repeat(a, COLUMNS, axis=0), np.tile(b, (ROWS, 1))
    for first in range(0, length, step):
        part = np.s_[:, first : first + step]
        theirs = unit.dpa(tensor(rows[part]), tensor(columns[part]), theirs)
    return int(np.sum(ours.view(np.uint32).ravel() != theirs.numpy().view(np.uint32)))


def main() -> int:
    failures = 0
    for preset, kind, architecture, instruction, step, names in UNITS:
        for name in names:
            unit = kind(architecture, instruction.format(name))
            differences = count_differences(preset, unit, name, step)
            print(f"{preset:10} {name:5} {differences} of {ROWS * COLUMNS} differ", flush=True)
            failures += differences
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
