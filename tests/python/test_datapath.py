"""Datapaths, and functions in place of operators."""

import copy
import functools
import gc
import json
import weakref
from pathlib import Path

import numpy as np
import pytest
from graphs import ADD, EDGES, graph, node, one, region, tensor

import tosaref

TWO_EXPS = graph(
    region(
        "main",
        ["x"],
        ["z"],
        [tensor(name, "fp32", [2]) for name in "xyz"],
        [node("EXP", ["x"], ["y"]), node("EXP", ["y"], ["z"])],
    )
)


def row_sums(kind):
    tensors = [tensor("x", kind, [2, 4]), tensor("y", kind, [2, 1])]
    sums = node("REDUCE_SUM", ["x"], ["y"], "ReduceSumAttribute", axis=1)
    return graph(region("main", ["x"], ["y"], tensors, [sums]))


def test_a_preset_changes_the_order():
    x = np.float32([[2**24, 0, 1, 1], [1, 2, 3, 4]])
    assert tosaref.Model(row_sums("fp32")).run(x)["y"].tolist() == [[2**24], [10]]
    pairwise = tosaref.Model(row_sums("fp32"), datapath="pairwise")
    assert copy.copy(pairwise).run(x)["y"].tolist() == [[2**24 + 2], [10]]
    with pytest.raises(tosaref.NotRunError, match="a datapath"):
        pairwise.prove()


def test_a_narrow_accumulator_warns(tmp_path):
    file = tmp_path / "narrow.json"
    entry = {"accumulator": {"bits": 8, "overflow": "wrap"}}
    file.write_text(json.dumps({"format": "tosaref-datapath", "version": 1, "sums": [entry]}))
    model = tosaref.Model(row_sums("int32"), datapath=file)
    x = np.int32([[100, 100, 0, 0], [1, 2, 3, 4]])
    with pytest.warns(tosaref.OverflowWarning, match="1 sum wrapped"):
        assert model.run(x)["y"].tolist() == [[-56], [10]]
    with pytest.warns(tosaref.OverflowWarning, match="3 sums wrapped"):
        model.run_batch(np.stack([x] * 3))


def test_a_function_replaces_an_operator_or_one_use_of_it():
    x = np.float32([0, 1])
    by_kind = tosaref.Model(TWO_EXPS, replace={"EXP": lambda x: x + 1})
    assert by_kind.run(x)["z"].tolist() == [2, 3]
    assert by_kind.run_batch(np.stack([x] * 8))["z"].tolist() == [[2, 3]] * 8
    by_name = tosaref.Model(TWO_EXPS, replace={"y": np.zeros_like})
    assert copy.copy(by_name).run(x)["z"].tolist() == [1, 1]
    both = tosaref.Model(TWO_EXPS, replace={"EXP": np.negative, "y": np.ones_like})
    assert both.run(x)["z"].tolist() == [-1, -1]
    assert by_kind.stats(x).layers[0]["snr_db"] < 15
    # One part in a million is about 120 dB, which is a loss only beside the same graph.
    close = tosaref.Model(TWO_EXPS, replace={"z": lambda x: np.exp(x) * np.float32(1 + 2**-20)})
    assert close.stats(x).layers[1]["loss_db"] > 20


def test_any_callable_gets_the_attributes():
    def total(x, *, axis=0):
        return x.sum(axis, keepdims=True)

    model = tosaref.Model(row_sums("fp32"), replace={"REDUCE_SUM": functools.partial(total)})
    assert model.run(np.ones((2, 4), np.float32))["y"].tolist() == [[4], [4]]


def test_a_path_is_never_a_preset_and_nothing_else_is_a_path():
    for datapath in (Path("fma"), {"sums": []}, "x" * 5000):
        with pytest.raises(tosaref.NotRunError, match=r"datapath\.name"):
            tosaref.Model(ADD, datapath=datapath)


def test_a_replaced_operator_is_not_fused_away():
    model = tosaref.Model(EDGES)
    conv = next(each for each in model.regions[0].operators if each.name == "CONV2D")
    seen = {}

    def silent(*inputs, stride):
        seen.update(count=len(inputs), stride=stride)
        return np.zeros(conv.outputs[0].shape, np.int32)

    picture = np.random.default_rng(1).integers(-99, 99, model.inputs[0].shape, dtype=np.int8)
    (scores,) = tosaref.Model(EDGES, replace={"CONV2D": silent}).run(picture)
    assert seen == {"count": 5, "stride": conv.attributes["stride"]}
    assert len(set(scores.ravel())) == 1 < len(set(model.run(picture)[0].ravel()))


@pytest.mark.parametrize(
    "result", [np.float64([1, 2]), np.float32([1]), None, (np.float32([1, 2]),) * 2]
)
def test_a_wrong_result_is_refused(result):
    model = tosaref.Model(one("EXP", "fp32"), replace={"EXP": lambda _: result})
    with pytest.raises(tosaref.NotRunError, match="'EXP'"):
        model.run(np.float32([0, 1]))


def test_an_exception_arrives_whole():
    error = KeyError("no such entry")

    def failing(a, b):
        raise error

    model = tosaref.Model(ADD, replace={"ADD": failing})
    for run in (model.run, model.run_batch):
        with pytest.raises(KeyError) as caught:
            run([np.int32([1, 2])] * 2)
        assert caught.value is error
        assert caught.traceback[-1].name == "failing"


def test_a_name_that_the_graph_lacks_is_refused():
    with pytest.raises(tosaref.NotRunError, match="'exp'"):
        tosaref.Model(TWO_EXPS, replace={"exp": np.exp})


def test_a_function_may_refer_to_its_model():
    def make():
        model = tosaref.Model(TWO_EXPS, replace={"EXP": lambda x: x + len(model.inputs)})
        return weakref.ref(model)

    model = make()
    gc.collect()
    assert model() is None
