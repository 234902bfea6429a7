"""Small graphs, in the JSON form of the file format."""

import json
from pathlib import Path

import numpy as np

EXAMPLES = Path(__file__).parents[2] / "examples"
EDGES = EXAMPLES / "edges" / "graph.tosa"


def tensor(name, kind, shape, data=None, **more):
    fields = {"name": name, "type": kind.upper(), "shape": shape, **more}
    return fields if data is None else {**fields, "data": list(data.tobytes())}


def node(op, inputs, outputs, table=None, **attributes):
    fields = {"op": op, "inputs": inputs, "outputs": outputs}
    return {**fields, "attribute_type": table, "attribute": attributes} if table else fields


def region(name, inputs, outputs, tensors, operators):
    block = {"inputs": inputs, "outputs": outputs, "tensors": tensors, "operators": operators}
    return {"name": name, "blocks": [{"name": name, **block}]}


def graph(*regions):
    version = {"_major": 1, "_minor": 0, "_patch": 2, "_draft": False}
    return json.dumps({"version": version, "regions": regions}).encode()


def one(op, kind, shape=(2,), inputs=("x",), result=None):
    """y = op(inputs)"""
    tensors = [tensor(name, kind, shape) for name in inputs] + [tensor("y", result or kind, shape)]
    return graph(region("main", inputs, ["y"], tensors, [node(op, inputs, ["y"])]))


ADD = one("ADD", "int32", inputs=("a", "b"))

# sum = total + x; total = sum; y = sum + sum. The total starts at [1, 2].
ACCUMULATOR = graph(
    region(
        "main",
        ["x"],
        ["y"],
        [tensor(name, "int32", [2]) for name in ("x", "sum", "y")]
        + [tensor("total", "int32", [2], np.int32([1, 2]), variable=True)],
        [
            node("ADD", ["total", "x"], ["sum"]),
            node("IDENTITY", ["sum"], ["total"]),
            node("ADD", ["sum", "sum"], ["y"]),
        ],
    )
)

# Loops for ever if x is true. Neither subgraph has an operator.
_X = [tensor("x", "bool", [1])]
ENDLESS = graph(
    region(
        "main",
        ["x"],
        ["y"],
        [*_X, tensor("y", "bool", [1])],
        [node("WHILE_LOOP", ["x"], ["y"], "WhileLoopAttribute", cond_graph="c", body_graph="b")],
    ),
    region("c", ["x"], ["x"], _X, []),
    region("b", ["x"], ["x"], _X, []),
)


def square(size):
    """y = x @ x, in fp32."""
    tensors = [tensor(name, "fp32", [1, size, size]) for name in "xy"]
    tensors.append(tensor("zero", "fp32", [1], np.float32([0])))
    operators = [node("CONST", [], ["zero"]), node("MATMUL", ["x", "x", "zero", "zero"], ["y"])]
    return graph(region("main", ["x"], ["y"], tensors, operators))


def long_convolution():
    """A graph of one operator that takes many minutes, and its inputs."""
    shapes = {"x": [1, 1024, 1024, 16], "w": [16, 513, 513, 16], "y": [1, 512, 512, 16]}
    tensors = [tensor(name, "fp32", shape) for name, shape in shapes.items()]
    tensors.append(tensor("zero", "fp32", [1], np.float32([0])))
    window = {"pad": [0] * 4, "stride": [1, 1], "dilation": [1, 1], "acc_type": "FP32"}
    operators = [
        node("CONST", [], ["zero"]),
        node("CONV2D", ["x", "w", "zero", "zero", "zero"], ["y"], "Conv2dAttribute", **window),
    ]
    inputs = [np.ones(shapes[name], np.float32) for name in "xw"]
    return graph(region("main", ["x", "w"], ["y"], tensors, operators)), inputs
