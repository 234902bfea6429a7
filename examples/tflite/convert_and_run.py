"""Converts a TFLite model to TOSA, and runs it.

pip install tosa-converter-for-tflite tosa-tools .
python examples/tflite/convert_and_run.py model.tflite model.tosa [INPUT.npy...]
"""

import argparse
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import tosaref


def convert(tflite: Path, graph: Path) -> None:
    """The converter gives MLIR, which tosa-opt of tosa-tools then serialises."""
    with tempfile.TemporaryDirectory() as folder:
        for command in (
            ["tosa-converter-for-tflite", str(tflite.resolve()), "--bytecode", "-o", "graph.mlir"],
            ["tosa-opt", "graph.mlir", "--tosa-serialize=tosa-flatbuffer-filename=graph.tosa"],
        ):
            subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, check=True)
        shutil.move(Path(folder) / "graph.tosa", graph)


def zeros_for(info: tosaref.TensorInfo) -> NDArray[np.generic]:
    """A dynamic size, such as Keras gives the batch, becomes 1."""
    if info.shape is None:
        raise SystemExit(f"The rank of {info.name!r} is dynamic, so it needs a .npy file.")
    return np.zeros([1 if size < 0 else size for size in info.shape], info.dtype)


def main() -> None:
    parser = argparse.ArgumentParser(description="Converts a TFLite model to TOSA, and runs it.")
    parser.add_argument("tflite", type=Path)
    parser.add_argument("graph", type=Path, help="where to save the TOSA graph")
    parser.add_argument("inputs", type=Path, nargs="*", help=".npy files; the default is zeros")
    options = parser.parse_args()

    convert(options.tflite, options.graph)
    model = tosaref.Model(options.graph)
    inputs = [np.load(path) for path in options.inputs]
    outputs = model.run(inputs or [zeros_for(info) for info in model.inputs])
    for name, array in outputs.items():
        print(name, array.dtype, array.shape, np.array2string(array.ravel(), threshold=10))


if __name__ == "__main__":
    main()
