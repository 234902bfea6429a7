"""Adapters: a vendor's own, and those of the real implementations that are installed."""

import json
import shutil
import subprocess

import numpy as np
import pytest
from graphs import EXAMPLES

from tosaref_targets._outcomes import Unusable
from tosaref_targets._tensors import Tensor
from tosaref_targets.iree import items_in

IREE = pytest.param(
    "iree", marks=pytest.mark.skipif(not shutil.which("iree-compile"), reason="no IREE")
)
MLIR = pytest.param(
    "mlir", marks=pytest.mark.skipif(not shutil.which("mlir-opt-22"), reason="no MLIR")
)

# By the specification the least of infinities is one. IREE 3.14 and MLIR 22 give 65504.
LEAST_OF_INFINITIES = """
func.func @main(%x: tensor<3x5xf16> {tosa.tensor_name = "x RUN: touch hit CHECK: y"})
    -> tensor<3x1xf16> {
  %a = tosa.abs %x : (tensor<3x5xf16>) -> tensor<3x5xf16>
  %y = tosa.reduce_min %a {axis = 1 : i32} : (tensor<3x5xf16>) -> tensor<3x1xf16>
  return %y : tensor<3x1xf16>
}
"""


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*words, **options):
    return subprocess.run(
        words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options
    )


def conform(names, *flags):
    assert run("tosaref", "generate", "suite", "--name", names).returncode == 0
    outcome = run("tosaref", "conform", "suite", "--report_dir", "report", *flags)
    with open("report/results.json") as file:
        return outcome, json.load(file)


def adapter(tmp_path, body, members=""):
    path = tmp_path / "adapter.py"
    path.write_text(
        "import os, time\nfrom tosaref_targets import *\n"
        f"class Mine(Target):\n  {members}\n  def run(self, test):\n    {body}\n"
    )
    return path


def test_the_example_adapter_passes_or_declines_each_test():
    names = "/add_int32_,/abs_fp32_random,identity_int4_random,identity_int48_random,loop_with"
    outcome, results = conform(names, "--target", EXAMPLES / "adapter" / "simulated_npu.py")
    assert outcome.returncode == 0, outcome.stdout
    assert results["passed"] > 15 and results["unsupported"] >= 1
    assert "(tosaref 0." in results["device"]


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ("test.call(Stage.VERIFY, 'false')", "failed", "valid graph refused"),
        ("test.call(Stage.COMPILE, 'false')", "failed", "compiler error"),
        ("test.call(Stage.COMPILE, 'sh', '-c', 'kill -ABRT $$')", "failed", "compiler crash"),
        ("test.call(Stage.RUN, 'sh', '-c', 'kill -SEGV $$')", "failed", "crash"),
        ("test.call(Stage.RUN, 'sleep', '60')", "failed", "timeout"),
        ("test.outputs[0].write(test.inputs[0].read())", "failed", "wrong result"),
        ("pass", "failed", "no usable output"),
        ("test.outputs[0].write(b'short')", "failed", "no usable output"),
        ("test.outputs[0].write(test.inputs[0].read().view('i4'))", "not_judged", None),
        ("test.write_graph('g.mlir', 'pretty')", "not_judged", None),
        ("raise Unsupported('no')", "unsupported", None),
        ("1 / 0", "not_judged", None),
        ("os._exit(0)", "not_judged", None),
    ],
)
def test_each_ending_is_told_apart(tmp_path, body, status, cause):
    _, results = conform("/abs_fp32_random", "--target", adapter(tmp_path, body), "--timeout", "1")
    (test,) = results["tests"]
    assert (test["status"], test.get("cause")) == (status, cause)
    if "false" in body or "kill" in body:
        (script,) = tmp_path.glob("report/failures/*/repeat.sh")
        assert run(script).returncode != 0


def test_merge_exits_as_conform_does_if_tests_are_not_judged(tmp_path):
    outcome, _ = conform("abs_int32", "--target", adapter(tmp_path, "1 / 0"))
    assert outcome.returncode == 3
    assert run("tosaref", "merge", "report", "--report_dir", "merged").returncode == 3


def test_a_failure_repeats_after_the_test_has_gone(tmp_path):
    body = "test.call(Stage.RUN, 'cp', test.descriptor, test.output_dir)"
    conform("/abs_fp32_random", "--target", adapter(tmp_path, body))
    shutil.rmtree("suite")
    (script,) = tmp_path.glob("report/failures/*/repeat.sh")
    assert run(script).returncode == 0


def test_a_mistyped_flag_is_no_fault_of_the_device(tmp_path):
    path = adapter(tmp_path, "test.call(Stage.COMPILE, 'ls', *self.flags)")
    outcome = run("tosaref", "fuzz", "--target", path, "--target_flags", "--bogus")
    assert outcome.returncode == 3 and "bogus" in outcome.stdout


def test_the_fuzzer_keeps_a_failure_that_it_cannot_reduce(tmp_path):
    body = "open('once', 'x'); test.call(Stage.RUN, 'false')"
    run("tosaref", "fuzz", "--target", adapter(tmp_path, body), "--count", "1")
    (report,) = tmp_path.glob("fuzz-report/failures/*/report.mlir")
    assert "gave an error at run time" in report.read_text()


def test_one_process_runs_many_tests_and_is_closed(tmp_path):
    body = "print(os.getpid(), file=open('ids', 'a')); raise Unsupported('no')"
    path = adapter(tmp_path, body, "def close(self): open('closed', 'w')")
    conform("/abs_fp32_", "--target", path, "--jobs", "1")
    ids = (tmp_path / "ids").read_text().split()
    assert len(ids) > 2 and len(set(ids)) == 1
    assert (tmp_path / "closed").exists()


@pytest.mark.parametrize("kind", ["int4", "int48"])
def test_a_short_result_of_iree_is_not_padded(tmp_path, kind):
    tensor = Tensor(kind, (4,), tmp_path / "y.npy")
    (tmp_path / "y.bin").write_bytes(b"\x11")
    with pytest.raises(Unusable):
        tensor.write(items_in(tmp_path / "y.bin", tensor))


def test_a_missing_tool_is_named_before_any_test(tmp_path):
    path = adapter(tmp_path, "open('ran', 'w')", "tools = {'no-such-npu': 'pip install the-npu'}")
    outcome = run("tosaref", "conform", EXAMPLES / "edges", "--target", path)
    assert outcome.returncode == 3 and "pip install the-npu" in outcome.stdout
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("target", [IREE, MLIR])
def test_a_real_target_runs_each_kind_of_test(target):
    names = [
        *(f"/identity_{each}_random" for each in ("bool", "int8", "int48", "bf16", "fp8e4m3")),
        "while_loop_with_swap",
        "variable_read_int8_random",
        "/add_int32_shapes_broadcast_broken",
        "/conv2d_int8_int8_int32_int32_random",
    ]
    outcome, results = conform(",".join(names), "--target", target, "--known_failures", target)
    assert outcome.returncode == 0, outcome.stdout
    assert results["passed"] >= len(names) - 1


@pytest.mark.parametrize("target", [IREE, MLIR])
def test_reduce_writes_a_lit_test_that_fails_only_for_the_fault(tmp_path, target):
    (tmp_path / "g.mlir").write_text(LEAST_OF_INFINITIES)
    np.save("x.npy", np.float16([[1, 2, 3, 4, 5], [-np.inf] * 5, [9, 8, 7, 6, 5]]))
    outcome = run("tosaref", "reduce", "g.mlir", "--input", "x.npy", "--target", target)
    assert outcome.returncode == 0, outcome.stdout
    report = (tmp_path / "reduced" / "report.mlir").read_text()
    assert "tosa.abs" not in report and "fp16[2]: inf inf" in report

    assert "FAIL:" in run("lit", "reduced/report.mlir").stdout
    right = tmp_path / "reduced" / "right.mlir"
    right.write_text(report.replace("tosa.reduce_min", "tosa.reduce_sum"))
    assert "PASS:" in run("lit", str(right), "-v").stdout
    assert not list(tmp_path.rglob("hit"))


@pytest.mark.parametrize("target", [IREE, MLIR])
def test_diff_gets_the_tensors_between(tmp_path, target):
    (tmp_path / "g.mlir").write_text(LEAST_OF_INFINITIES)
    np.save("x.npy", np.full((3, 5), -np.inf, np.float16))
    outcome = run("tosaref", "diff", "g.mlir", "--input", "x.npy", "--target", target, "--json")
    statuses = {each["tensor"]: each["status"] for each in json.loads(outcome.stdout)["tensors"]}
    assert statuses == {"a": "equal", "y": "diverges"}
