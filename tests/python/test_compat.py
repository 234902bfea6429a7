import subprocess
import sys

import numpy as np
import pytest
from graphs import ACCUMULATOR, ADD, one

from tosaref.compat import GraphStatus, ThreadingPolicy, run

RANK_7 = one("ABS", "int32", [1] * 7)


def test_inputs_are_raw_bytes():
    (y,), status = run(bytearray(ADD), [np.uint8([1, 0, 0, 0, 2, 0, 0, 0]), np.int32([[3], [4]])])
    assert status == GraphStatus.TOSA_VALID
    assert (y.dtype, y.tolist()) == (np.int32, [4, 6])


def test_narrow_floats_come_back_as_void():
    (y,), _ = run(one("ABS", "bf16"), [np.uint16([0xBF80, 0x4000])])
    assert y.dtype == np.dtype("V2")
    assert y.view(np.uint16).tolist() == [0x3F80, 0x4000]


def test_int4_int48_and_precise_results_are_real_arrays():
    assert run(one("IDENTITY", "int4"), [np.int8([-7, 7])])[0][0].tolist() == [-7, 7]
    assert run(one("IDENTITY", "int48"), [np.int64([2**40, -1])])[0][0].tolist() == [2**40, -1]
    (y,), _ = run(one("RECIPROCAL", "fp32"), [np.float32([3, 7])], precise_mode=1)
    assert y.tolist() == [1 / 3, 1 / 7]


def test_bounds_mode_gives_the_bounds_of_a_precise_run():
    # For EXP in fp32, the part of the error's bound that depends on x is 2 * abs(x).
    (y,), _ = run(one("EXP", "fp32"), [np.float32([3, -7])], precise_mode=1, bounds_mode=True)
    assert y.tolist() == [6, 14]


def test_a_failure_gives_a_status_with_arrays_and_says_why(capsys):
    (y,), status = run(ADD, [np.int32([0, 2**30])] * 2)
    assert (status, y.shape) == (GraphStatus.TOSA_UNPREDICTABLE, (2,))
    assert "ADD.no_overflow" in capsys.readouterr().err
    assert run(RANK_7, [np.int32([1])])[1] == GraphStatus.TOSA_VALID


@pytest.mark.parametrize(
    ("graph", "inputs", "keywords"),
    [
        (b"no graph", [], {}),
        (b"", [], {}),
        (one("EXP", "int32"), [np.int32([1, 2])], {}),
        (RANK_7, [np.int32([1])], {"tosa_level": "EIGHTK"}),
        (ADD, [np.int32([1, 2])], {}),
        (ADD, [np.int32([1, 2]), np.int32([1])], {}),
        (ADD, [np.int32([1, 2]), np.array([None])], {}),
        (ADD, [np.int32([1, 2])] * 2, {"tosa_level": "8K"}),
        (ADD, [np.int32([1, 2])] * 2, {"verbosity": "LOUD"}),
    ],
    ids=range(9),
)
def test_unsuitable_arguments_raise_value_error(graph, inputs, keywords):
    with pytest.raises(ValueError):
        run(graph, inputs, **keywords)


def test_variables_start_afresh_in_each_call():
    x = [np.int32([10, 20])]
    assert run(ACCUMULATOR, x)[0][0].tolist() == run(ACCUMULATOR, x)[0][0].tolist() == [22, 44]
    (y,), _ = run(ACCUMULATOR, x, initialize_variable_tensor_from_numpy=True)
    assert y.tolist() == [20, 40]


def test_the_log_goes_to_a_file(tmp_path):
    log = tmp_path / "log"
    keywords = {"debug_mode": "ALL", "verbosity": "LOW", "dump_intermediates": 1, "inst_id": 3}
    x = [np.float32([-1.5, 2])]
    run(one("ABS", "fp32"), x, debug_filename=log, is_unbuffered=True, fp_format="0.2", **keywords)
    assert "ABS, number 0" in log.read_text()
    assert " 1.50 " in log.read_text()


def test_it_takes_the_place_of_arms_module_only_when_asked(tmp_path):
    (tmp_path / "tosa_reference_model.py").write_text("def run(): ...")
    (tmp_path / "conftest.py").write_text("from tosa_reference_model import run")
    (tmp_path / "test_whose.py").write_text(
        "from conftest import run\ndef test(): assert run.__module__ == 'tosaref.compat'"
    )

    def python(*words):
        return subprocess.run([sys.executable, *words], cwd=tmp_path, capture_output=True)

    assert python("-m", "pytest", "-p", "tosaref.compat").returncode == 0
    assert python("-m", "pytest").returncode == 1
    install = "import tosaref.compat; tosaref.compat.install();"
    assert python("-c", install + "import test_whose; test_whose.test()").returncode == 0
    assert b"imported already" in python("-c", "import tosa_reference_model;" + install).stderr


def test_the_threading_policy_is_a_member_of_its_enum():
    x = [np.int32([1, 2])] * 2
    assert run(ADD, x, threading_policy=ThreadingPolicy.INHERIT)[0][0].tolist() == [2, 4]
    with pytest.raises(TypeError):
        run(ADD, x, threading_policy=1)


EVERY_PATH = """
import multiprocessing

def owners(_=None):
    import tosa_reference_model as old
    import tosa_tools.tosa_reference_model as new
    from tosa_reference_model import tosa_reference_model as old_inner
    from tosa_tools import serializer
    from tosa_tools.tosa_reference_model.tosa_reference_model import run
    return {each.__module__ for each in (old.run, new.ThreadingPolicy, old_inner.run, run)}

if __name__ == "__main__":
    import tosaref.compat
    tosaref.compat.install()
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert owners() == pool.apply(owners) == {"tosaref.compat"}
"""


def test_every_import_path_gives_it_also_in_a_spawned_child(tmp_path):
    theirs = tmp_path / "tosa_tools"
    (theirs / "tosa_reference_model").mkdir(parents=True)
    (theirs / "tosa_reference_model" / "__init__.py").touch()
    (theirs / "serializer.py").touch()
    (tmp_path / "main.py").write_text(EVERY_PATH)
    subprocess.run([sys.executable, "main.py"], cwd=tmp_path, check=True, timeout=60)
