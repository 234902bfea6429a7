"""Trains a small network, exports it as int8 TOSA through ExecuTorch, and scores a data set.

pip install executorch torch tosa-tools==2026.5.0 scikit-learn .
python examples/pytorch/score_digits.py digits.tosa

The data is scikit-learn's copy of the UCI handwritten digits, by E. Alpaydin and C. Kaynak.
"""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
import torch
from executorch.backends.arm.quantizer import TOSAQuantizer, get_symmetric_quantization_config
from executorch.backends.arm.tosa.compile_spec import TosaCompileSpec
from executorch.backends.arm.tosa.partitioner import TOSAPartitioner
from executorch.exir import EdgeCompileConfig, to_edge_transform_and_lower
from sklearn.datasets import load_digits
from torchao.quantization.pt2e.quantize_pt2e import convert_pt2e, prepare_pt2e

import tosaref


def train(pictures: Any, labels: Any) -> Any:
    torch.manual_seed(0)
    network = torch.nn.Sequential(
        torch.nn.Conv2d(1, 16, 3, padding=1),
        torch.nn.ReLU(),
        torch.nn.MaxPool2d(2),
        torch.nn.Flatten(),
        torch.nn.Linear(16 * 4 * 4, 10),
    )
    optimizer = torch.optim.Adam(network.parameters(), lr=0.01)
    for _ in range(100):
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(network(pictures), labels).backward()
        optimizer.step()
    return network.eval()


def export(network: Any, calibration: Any) -> tuple[bytes, float, int]:
    """The TOSA graph, and the scale and the zero point of its input."""
    example = (calibration[:1],)
    target = TosaCompileSpec("TOSA-1.0+INT")
    quantizer = TOSAQuantizer(target).set_global(get_symmetric_quantization_config())
    observed = prepare_pt2e(torch.export.export(network, example).module(), quantizer)
    for picture in calibration:
        observed(picture[None])

    program = to_edge_transform_and_lower(
        torch.export.export(convert_pt2e(observed), example),
        partitioner=[TOSAPartitioner(target)],
        compile_config=EdgeCompileConfig(_check_ir_validity=False),
    ).exported_program()

    # ExecuTorch leaves the quantization of the input outside the TOSA graph.
    quantize = next(node for node in program.graph.nodes if ".quantize_per" in str(node.target))
    _, scale, zero_point, *_ = quantize.args
    return program.graph_module.lowered_module_0.processed_bytes, scale, zero_point


def main() -> None:
    parser = argparse.ArgumentParser(description="Exports a network, and scores a data set.")
    parser.add_argument("graph", type=Path, help="where to save the TOSA graph")
    path = parser.parse_args().graph

    digits = load_digits()
    pictures = (digits.images[:, None] / 16).astype(np.float32)
    training, test = slice(0, 1200), slice(1200, None)
    network = train(torch.tensor(pictures[training]), torch.tensor(digits.target[training]))
    graph, scale, zero_point = export(network, torch.tensor(pictures[:200]))
    path.write_bytes(graph)

    model = tosaref.Model(path)
    quantized = np.clip(np.round(pictures[test] / scale) + zero_point, -128, 127).astype(np.int8)
    (scores,) = model.run_batch(quantized)

    float_scores = network(torch.tensor(pictures[test])).detach().numpy()
    for name, each in (("PyTorch, fp32", float_scores), ("TOSA, int8", scores)):
        right = np.sum(each.reshape(-1, 10).argmax(axis=1) == digits.target[test])
        print(f"{name}: {right} of {len(each)} right")


if __name__ == "__main__":
    main()
