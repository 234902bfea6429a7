"""The 1.1 draft's types and dynamic shapes. ml_dtypes is the oracle for the conversions."""

import pickle

import ml_dtypes
import numpy as np
import pytest
from graphs import graph, node, one, region, tensor

import tosaref

SCALE = ml_dtypes.float8_e8m0fnu
VALUES = {
    "fp4e2m1": ml_dtypes.float4_e2m1fn,
    "fp6e2m3": ml_dtypes.float6_e2m3fn,
    "fp6e3m2": ml_dtypes.float6_e3m2fn,
    "fp8e4m3": ml_dtypes.float8_e4m3fn,
    "fp8e5m2": ml_dtypes.float8_e5m2,
}


def there_and_back(kind):
    """blocks = CAST(x), and y = CAST(blocks)."""
    blocks = tensor("blocks", kind, [-1, 64], scale_type="FP8UE8M0", block_shape="BLOCK_SHAPE_32")
    tensors = [tensor("x", "fp32", [-1, 64]), blocks, tensor("y", "fp32", [-1, 64])]
    operators = [node("CAST", ["x"], ["blocks"]), node("CAST", ["blocks"], ["y"])]
    return graph(region("main", ["x"], ["blocks", "y"], tensors, operators))


@pytest.mark.parametrize("kind", VALUES)
def test_blocks_have_values_and_scales_of_ml_dtypes(kind):
    x = np.random.default_rng(1).normal(size=(50, 64)).astype(np.float32)
    blocks, y = tosaref.Model(there_and_back(kind)).run(x)
    scales = blocks["scale"].astype(np.float32)
    assert blocks["value"].tobytes() == (x / scales).astype(VALUES[kind]).tobytes()
    np.testing.assert_array_equal(y, blocks["value"].astype(np.float32) * scales)
    again = tosaref.block_scaled(blocks["value"], blocks["scale"][..., ::32])
    assert again.tobytes() == blocks.tobytes()


def test_block_scaled_refuses_the_wrong_count_of_scales():
    with pytest.raises(tosaref.Error, match="one scale for each 32"):
        tosaref.block_scaled(np.zeros(64, VALUES["fp4e2m1"]), np.ones(3, SCALE))


def test_open_sizes_come_from_the_arrays_or_from_specialised():
    model = tosaref.Model(one("ABS", "int64", shape=(-1,)))
    assert model.outputs[0].shape == (-1,)
    for size in (1, 3):
        assert model.run(np.full(size, -(2**60) - 1))["y"].tolist() == [2**60 + 1] * size
    fixed = pickle.loads(pickle.dumps(model.specialised({"x": [4]})))
    assert fixed.outputs[0].shape == (4,)


def test_tosa_version_holds_a_graph_to_the_release():
    with pytest.raises(tosaref.Error, match=r"needs TOSA 1\.1"):
        tosaref.Model(one("ABS", "int64"), tosa_version="1.0")


@pytest.mark.parametrize("shapes", [{"x": [None]}, {"x": 3}, [[3]], {"x": [2**70]}, {"x": [2.5]}])
def test_specialised_refuses_what_is_no_shape(shapes):
    with pytest.raises(tosaref.NotRunError, match="integers"):
        tosaref.Model(one("ABS", "int64", shape=(-1,))).specialised(shapes)


def test_blocks_go_to_packed_files_and_back(tmp_path):
    values = np.resize(np.array([0.5, -6], VALUES["fp4e2m1"]), (2, 32))
    blocks = tosaref.block_scaled(values, np.array([[1], [4]], SCALE))
    tosaref.save_npy(tmp_path / "x.npy", blocks)
    assert np.load(tmp_path / "x.npy").tolist() == [[0xF1] * 16] * 2
    assert np.load(tmp_path / "x_scale.npy").tobytes() == bytes([127, 129])
    again = tosaref.load_npy(tmp_path / "x.npy", "bs32_fp8ue8m0_fp4e2m1")
    assert (again.shape, again.tobytes()) == (blocks.shape, blocks.tobytes())
