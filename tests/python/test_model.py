import copy
import gc
import multiprocessing
import pickle
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from graphs import ACCUMULATOR, ADD, EDGES, ENDLESS, graph, node, one, region, square, tensor

import tosaref

STRIPES = np.resize(np.int8([-100] * 4 + [100] * 4), (1, 16, 16, 1))


def ints(*values):
    return np.int32(values)


def rule_broken_by(work, *arguments, **keywords):
    with pytest.raises(tosaref.Error) as caught:
        work(*arguments, **keywords)
    return caught.value.diagnostics[0].rule


@pytest.mark.parametrize("source", [EDGES, str(EDGES), EDGES.read_bytes()], ids=type)
def test_loads_a_path_or_bytes(source):
    model = tosaref.Model(source)
    assert model.inputs == (tosaref.TensorInfo("picture", "int8", (1, 16, 16, 1)),)
    # Six of the 14 windows in a row hold an edge: 6 / 14 of 800 / 8, and of 600 / 8.
    assert model.run(STRIPES)["scores"].tolist() == [0, 43, 32, 32]


def test_the_file_may_change_after_loading(tmp_path):
    path = tmp_path / "net.tosa"
    path.write_bytes(EDGES.read_bytes())
    model = tosaref.Model(path)
    path.write_bytes(b"")
    assert model.run(STRIPES, outputs="filters")[0][0, 0, :, 0].tolist() == [-1, -2, -1]


def test_inputs_and_outputs_go_by_name_or_position():
    model = tosaref.Model(one("SUB", "int32", inputs=("a", "b")))
    outputs = model.run({"b": ints(1, 2), "a": ints(10, 20)})
    (y,) = model.run([ints(10, 20), ints(1, 2)])
    assert y.tolist() == outputs[0].tolist() == dict(outputs)["y"].tolist() == [9, 18]
    assert "y" in outputs
    with pytest.raises(KeyError, match="among the outputs"):
        outputs["z"]
    assert rule_broken_by(model.run, {"a": y}) == "run.inputs"
    assert rule_broken_by(model.run, {"a": y, "b": y, "c": y}) == "run.inputs"
    assert rule_broken_by(model.run, y) == "run.inputs"
    assert rule_broken_by(model.run, [y, y], outputs="z") == "run.output_name"


@pytest.mark.parametrize(
    ("kind", "dtype", "values"),
    [
        ("bool", np.bool_, [True, False]),
        ("int4", np.int8, [-7, 7]),
        ("int48", np.int64, [-(2**47), 2**47 - 1]),
        ("fp16", np.float16, [0.5, -65504]),
        ("bf16", ml_dtypes.bfloat16, [0.5, 2.0**100]),
        ("fp8e4m3", ml_dtypes.float8_e4m3fn, [0.5, 448]),
        ("fp8e5m2", ml_dtypes.float8_e5m2, [0.5, 57344]),
    ],
)
def test_each_type_has_its_dtype(kind, dtype, values):
    (y,) = tosaref.Model(one("IDENTITY", kind)).run(np.array(values, dtype))
    assert y.dtype == dtype
    assert y.tolist() == values
    if kind.startswith(("fp", "bf")):
        assert tosaref.Model(one("CAST", kind, result="fp32")).run(y)[0].tolist() == values


def test_nothing_is_reinterpreted():
    def run(kind, array):
        return rule_broken_by(tosaref.Model(one("IDENTITY", kind)).run, array)

    assert run("int32", np.float32([1, 2])) == "array.dtype"
    assert run("int8", np.uint8([1, 2])) == "array.dtype"
    assert run("bf16", np.float16([1, 2])) == "array.dtype"
    assert run("fp8e4m3", np.array([1, 2], ml_dtypes.float8_e4m3fnuz)) == "array.dtype"
    assert run("int32", np.int32([[1, 2]])) == "array.shape"
    assert run("int4", np.int8([1, -8])) == "run.input_values"
    assert run("int48", np.int64([1, 2**47])) == "run.input_values"
    assert run("bool", np.uint8([1, 2]).view(bool)) == "run.input_values"


def test_memory_layout_does_not_matter():
    model = tosaref.Model(one("IDENTITY", "int32", (2, 3)))
    x = np.arange(6, dtype=np.int32).reshape(2, 3)
    for same in (np.asfortranarray(x), x.astype(">i4"), np.repeat(x, 2, axis=1)[:, ::2]):
        assert model.run(same)[0].tolist() == x.tolist()
    (scalar,) = tosaref.Model(one("ABS", "int32", ())).run(np.int32(-3))
    assert (scalar.shape, scalar) == ((), 3)


def test_errors_carry_their_diagnostics():
    with pytest.raises(tosaref.UnpredictableError, match="2147483648") as caught:
        tosaref.Model(ADD).run([ints(0, 2**30)] * 2)
    (first,) = pickle.loads(pickle.dumps(caught.value)).diagnostics
    assert (first.rule, first.operator, first.node) == ("ADD.no_overflow", "ADD", 0)
    assert (first.tensor, first.element) == ("y", (1,))

    with pytest.raises(tosaref.GraphError):
        tosaref.Model(one("EXP", "int32"))
    with pytest.raises(tosaref.NotRunError, match=r"absent\.tosa"):
        tosaref.Model("absent.tosa")
    assert rule_broken_by(tosaref.Model, ADD, engine="turbo") == "options.value"


def test_keywords_are_the_commands_flags():
    bf16 = one("ABS", "bf16")
    tosaref.Model(bf16, profile="PRO-FP", extension=["EXT-BF16", "EXT-FFT"], max_memory="1G")
    assert rule_broken_by(tosaref.Model, bf16, extension=[]).startswith("ABS.")
    assert "iterations" in rule_broken_by(
        tosaref.Model(ENDLESS, max_iterations=5).run, np.array([True])
    )


def test_variables_persist_whatever_outputs_are_asked_for():
    model = tosaref.Model(ACCUMULATOR)
    assert model.run(ints(10, 20))["y"].tolist() == [22, 44]
    assert model.run(ints(10, 20), outputs="sum")["sum"].tolist() == [21, 42]
    assert model.run(ints(10, 20))["y"].tolist() == [62, 124]
    model.set_variable("total", ints(5, 6))
    assert rule_broken_by(model.run, ints(0, 2**30)) == "ADD.no_overflow"
    assert model.get_variable("total").tolist() == [5, 6]
    model.reset_variables()
    assert model.get_variable("total").tolist() == [1, 2]
    assert rule_broken_by(model.get_variable, "x") == "run.variable_name"
    assert rule_broken_by(model.set_variable, "x", ints(1, 2)) == "run.variable_name"


def test_a_copy_has_variables_of_its_own():
    model = tosaref.Model(ACCUMULATOR, outputs="sum", max_memory="1M")
    model.run(ints(10, 20))
    for other in (copy.copy(model), pickle.loads(pickle.dumps(model))):
        assert other.run(ints(1, 1))["sum"].tolist() == [12, 23]
    assert model.get_variable("total").tolist() == [11, 22]
    assert model.run(ints(0, 0), outputs=model.tensors).keys() == ("sum", "total", "y")
    assert rule_broken_by(model.run, ints(0, 0), outputs=[]) == "run.output_name"


def python(program):
    """Runs it in a process of its own."""
    imports = "import os, signal, threading, time, tosaref.compat; from graphs import *"
    return subprocess.run(
        [sys.executable, "-c", f"{imports}\n{program}"],
        cwd=Path(__file__).parent,
        capture_output=True,
        timeout=60,
    )


@pytest.mark.parametrize("given", ["ADD, [np.int32([1, 2])] * 2", "ENDLESS, np.array([True])"])
def test_python_can_end_while_a_daemon_thread_runs(given):
    child = python(f"""
g, x = {given}
def loop():
    while True: tosaref.Model(g).run(x)
threading.Thread(target=loop, daemon=True).start()
class Slow:
    def __del__(self, sleep=time.sleep): sleep(0.3)
slow = Slow()
time.sleep(0.1)""")
    assert (child.returncode, child.stderr) == (0, b"")


def test_a_signal_handler_cannot_enter_a_run_in_progress():
    child = python("""
with_variable = json.loads(ENDLESS)
block = with_variable["regions"][0]["blocks"][0]
block["tensors"].append(tensor("v", "bool", [1], variable=True))
block["operators"].append(node("IDENTITY", ["x"], ["v"]))
model = tosaref.Model(json.dumps(with_variable).encode())
signal.signal(signal.SIGALRM, lambda *_: model.run(np.array([False])))
signal.setitimer(signal.ITIMER_REAL, 0.2)
model.run(np.array([True]))""")
    assert b"run.in_progress" in child.stderr


def test_a_batch_has_a_leading_sample_axis():
    model = tosaref.Model(ADD, threads=3)
    a = np.arange(200, dtype=np.int32).reshape(100, 2)
    assert np.array_equal(model.run_batch([a, a[::-1]])["y"], a + a[::-1])
    assert np.array_equal(model.run_batch([a, a[1]])["y"], a + a[1])
    assert model.run_batch([a[:0], a[:0]])["y"].shape == (0, 2)
    assert rule_broken_by(model.run_batch, [a, a[:3]]) == "samples.count"
    assert rule_broken_by(model.run_batch, [a, a.T]) == "array.shape"
    for pictures in (np.stack([STRIPES] * 3), np.concatenate([STRIPES] * 3)):
        assert tosaref.Model(EDGES).run_batch(pictures)[0].tolist() == [[0, 43, 32, 32]] * 3

    a[[40, 70]] = 2**30
    with pytest.raises(tosaref.UnpredictableError, match="in sample 40"):
        model.run_batch([a, a])


def test_each_sample_starts_from_the_variables_and_leaves_them():
    model = tosaref.Model(ACCUMULATOR)
    model.set_variable("total", ints(5, 6))
    assert model.run_batch(np.ones((9, 2), np.int32))["y"].tolist() == [[12, 14]] * 9
    assert model.get_variable("total").tolist() == [5, 6]


def test_threads_on_one_model_get_the_bits_of_one():
    model = tosaref.Model(square(96))
    samples = np.random.default_rng(1).standard_normal((40, 1, 96, 96), np.float32)
    plain = tosaref.Model(square(96), engine="reference")
    with ThreadPoolExecutor(4) as pool:
        for x, (y,) in zip(samples, pool.map(model.run, samples), strict=True):
            assert y.tobytes() == plain.run(x)[0].tobytes()

        counter = tosaref.Model(ACCUMULATOR)
        list(pool.map(lambda i: counter.run(ints(1, 0), outputs=["y", "sum"][i % 2]), range(2000)))
    assert counter.get_variable("total").tolist() == [2001, 2]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_can_use_and_drop_a_model():
    models = [tosaref.Model(square(256), threads=2)]
    x = np.ones((1, 256, 256), np.float32)
    models[0].run(x)

    def child():
        assert np.all(models.pop().run(x)[0] == 256)
        gc.collect()

    process = multiprocessing.get_context("fork").Process(target=child, daemon=True)
    process.start()
    process.join(60)
    assert process.exitcode == 0


def test_ten_thousand_models_leave_nothing_behind():
    def resident_pages():
        return int(Path("/proc/self/statm").read_text().split()[1])

    for i in range(11_000):
        if i == 1000:
            before = resident_pages()
        expected = {"sum": [i + 1, 2], "y": [2 * i + 2, 4], "x": [i, 0]}
        names = (list(expected) * 2)[i % 3 : i % 3 + 1 + i % 2]
        outputs = tosaref.Model(ACCUMULATOR, outputs=names).run(ints(i, 0))
        assert [(n, y.tolist()) for n, y in outputs.items()] == [(n, expected[n]) for n in names]
    assert resident_pages() - before < 64  # a leak of 32 bytes each time would be 78 pages


@pytest.mark.parametrize(
    "call",
    [
        "tosaref.Model(ENDLESS).run(np.array([True]))",
        "tosaref.Model(ENDLESS).run_batch(np.array([[False], [True], [True]]))",
        "tosaref.compat.run(ENDLESS, [np.array([True])])",
        "g, x = long_convolution(); tosaref.Model(g, instruction_set='portable').run(x)",
        "g, x = long_convolution(); tosaref.Model(g, engine='reference').run(x)",
    ],
)
def test_other_threads_run_and_ctrl_c_stops_a_long_run(call):
    child = python(f"""
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Timer(1, os.kill, [os.getpid(), signal.SIGINT]).start()
{call}""")
    assert child.returncode == -signal.SIGINT
    assert b"KeyboardInterrupt" in child.stderr


def test_judge_applies_the_operators_own_requirement():
    cast = tosaref.Model(one("CAST", "fp32", result="fp16"))
    x = np.float32([-0.0, 2049.9])
    assert cast.judge(x, np.float16([-0.0, 2048]))
    verdict = cast.judge({"x": x}, {"y": np.float16([0.0, 2050])})
    assert (bool(verdict), verdict.failing, verdict.is_estimated) == (False, 1, False)
    assert verdict.worst[0].index == (0,)
    assert "'y'" in str(verdict)
    with pytest.raises(tosaref.NotRunError):
        cast.judge(x, np.float32([0, 2048]))


def test_judge_estimates_a_tolerance_for_several_inexact_operators():
    tensors = [tensor(name, "fp32", [2]) for name in "xey"]
    nodes = [node("EXP", ["x"], ["e"]), node("LOG", ["e"], ["y"])]
    model = tosaref.Model(graph(region("main", ["x"], ["y"], tensors, nodes)))
    x = np.float32([0.3, 5])
    assert model.judge(x, np.nextafter(x, 9)).is_estimated
    assert model.judge(x, np.nextafter(x, 9))
    assert not model.judge(x, x * np.float32(1.001))


def test_judge_starts_from_the_variables_and_leaves_them():
    model = tosaref.Model(ACCUMULATOR)
    x = np.int32([10, 20])
    model.run(x)
    assert model.judge(x, np.int32([42, 84]))
    assert model.run(x)["y"].tolist() == [42, 84]


POOL = """
func.func @pool(%x: tensor<1x2x2x1xi8>) -> tensor<1x1x1x1xi8> {
  %zp = arith.constant dense<-3> : tensor<1xi8>
  %y = tosa.avg_pool2d %x, %zp, %zp kernel([2, 2]) stride([1, 1]) pad([0, 0, 0, 0]) acc_type(i32)
      : (tensor<1x2x2x1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x1x1xi8>
  return %y : tensor<1x1x1x1xi8>
}
func.func @main() { return }
"""


def test_reads_mlir_and_shows_the_graph(tmp_path):
    path = tmp_path / "pool.mlir"
    path.write_text(POOL)
    model = tosaref.Model(path, function="pool")
    for each in model, copy.copy(model), tosaref.Model(POOL.encode(), function="pool"):
        assert each.run(np.int8([1, 2, 3, 6]).reshape(1, 2, 2, 1))["y"].item() == 3

    (main,) = model.regions
    constant, pool = main.operators
    assert (constant.name, pool.name) == ("CONST", "AVG_POOL2D")
    assert [each.name for each in pool.inputs] == ["x", "zp", "zp"]
    window = {"kernel": (2, 2), "stride": (1, 1), "pad": (0,) * 4}
    assert pool.attributes == {**window, "acc_type": "int32"}
    assert pool.location == f"{path}:4:8"
    assert {name: array.tolist() for name, array in main.constants.items()} == {"zp": [-3]}
