import ml_dtypes
import numpy as np
import pytest
from graphs import one

import tosaref


def test_verify_applies_the_bound():
    reference = np.float64([1, 1, 1])
    ulp = 2.0**-7
    result = np.array([1, 1 + ulp, 1 + 2 * ulp], ml_dtypes.bfloat16)
    assert tosaref.verify(result, reference, mode="ULP", ulp=2)

    judgement = tosaref.verify(result, reference, mode="ULP", ulp=np.float32(1))
    assert not judgement
    assert judgement.failing == 1
    assert judgement.worst == (tosaref.FailingElement((2,), 1 + 2 * ulp, 1, 2 * ulp, ulp),)
    assert "[2]" in str(judgement)
    assert not tosaref.verify(np.int8([1, 2]), np.int8([1, 3]))
    assert tosaref.verify(result, result)
    assert not tosaref.verify(np.int64([2**60 + 1]), np.int64([2**60]))


def test_verify_takes_a_precise_run_with_its_bounds():
    x = np.float32([0.5, 20])
    model = tosaref.Model(one("EXP", "fp32"), precise_mode=True)
    (reference,), (bounds,) = model.run_with_bounds(x)
    assert reference == pytest.approx(np.exp(np.float64(x)), rel=1e-15)

    # The specification allows an error that grows with the input.
    result = np.float32(reference * (1 + 20 * 2.0**-23))
    judgement = tosaref.verify(result, reference, bounds, mode="ABS_ERROR", base_bound=3)
    assert [each.index for each in judgement.worst] == [(0,)]


@pytest.mark.parametrize(
    ("reference", "keywords", "message"),
    [
        (np.float16([1]), {}, "float16 for 'reference'"),
        (np.float64([1, 1]), {}, "shape"),
        (np.float64([1]), {"mode": "CLOSE"}, "the modes are"),
        (np.float64([1]), {"mode": "ULP"}, "ulp is missing"),
        (np.float64([1]), {"mode": "ULP", "ulp": 1, "ulps": 2}, "'ulps'"),
        (np.float64([1]), {"mode": "PRECOMPUTED"}, "no bounds"),
    ],
)
def test_verify_refuses_what_it_cannot_judge(reference, keywords, message):
    with pytest.raises(tosaref.NotRunError, match=message):
        tosaref.verify(np.float32([1]), reference, **keywords)


@pytest.mark.parametrize(
    ("array", "keywords", "words"),
    [
        (np.int8([[1, -1], [-128, 127]]), {}, "01 ff 80 7f"),
        (np.int8([1, -2, 3]), {"per_line": 2}, "fe01 0003"),
        (np.int8([-7, 7]), {"type": "int4"}, "9 7"),
        (np.int64([-2]), {"type": "int48"}, "fffffffffffe"),
        (np.int64([-2]), {}, "fffffffffffffffe"),
        (np.array([True, False]), {}, "1 0"),
        (np.float32([1]), {}, "3f800000"),
        (np.array([-1], ml_dtypes.bfloat16), {}, "bf80"),
    ],
)
def test_hex_has_the_width_of_the_type(tmp_path, array, keywords, words):
    tosaref.save_hex(tmp_path / "x.hex", array, **keywords)
    comment, *lines = (tmp_path / "x.hex").read_text().splitlines()
    assert comment.startswith("// tosaref-hex 1")
    assert lines == words.split()


def test_hex_cuts_no_value_short(tmp_path):
    with pytest.raises(tosaref.NotRunError, match="9, outside int4"):
        tosaref.save_hex(tmp_path / "x.hex", np.int8([9]), type="int4")
    with pytest.raises(tosaref.NotRunError, match="NUL"):
        tosaref.save_hex(tmp_path / "x\0y", np.int8([9]))
    assert not list(tmp_path.iterdir())
