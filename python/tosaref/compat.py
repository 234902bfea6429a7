"""The Python interface of Arm's reference model.

`install()`, or `pytest -p tosaref.compat`, makes each of Arm's import paths give this module.
"""

import enum
import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._errors import GraphError, UnpredictableError
from ._tensors import DTYPES, Array

__all__ = ["GraphStatus", "ThreadingPolicy", "install", "run"]

_ARM_MODULE = "tosa_reference_model"
_ARM_PATHS = (_ARM_MODULE, f"tosa_tools.{_ARM_MODULE}")

# Arm's package has its compiled half under its own name.
tosa_reference_model = sys.modules[__name__]

# Callers view() these as their own types, and torch.from_numpy() knows nothing of ml_dtypes.
_DTYPES: dict[str, np.dtype[Any]] = DTYPES | {
    "bf16": np.dtype("V2"),
    "fp8e4m3": np.dtype("V1"),
    "fp8e5m2": np.dtype("V1"),
}


class GraphStatus(enum.IntEnum):
    TOSA_VALID = 0
    TOSA_UNPREDICTABLE = 1
    TOSA_ERROR = 2

    def __str__(self) -> str:
        return f"GraphStatus.{self.name}"

    def __bool__(self) -> bool:
        return True  # as each of Arm's is


class ThreadingPolicy(enum.IntEnum):
    """Arm's two ways to size OpenMP's pool. tosaref has no such pool, so they are alike here."""

    AUTOMATIC = 0
    INHERIT = 1

    def __str__(self) -> str:
        return f"ThreadingPolicy.{self.name}"


def run(
    tosa_binary: bytes | bytearray,
    inputs: Iterable[ArrayLike],
    *,
    inst_id: int = 0,
    debug_filename: str | os.PathLike[str] | None = None,
    is_unbuffered: bool = False,
    debug_mode: str | None = None,
    verbosity: str = "NONE",
    dump_intermediates: int = 0,
    initialize_variable_tensor_from_numpy: int = 0,
    fp_format: str = "0.5",
    precise_mode: int = 0,
    bounds_mode: bool = False,
    tosa_level: str = "NONE",
    threading_policy: ThreadingPolicy = ThreadingPolicy.AUTOMATIC,
) -> tuple[list[Array], GraphStatus]:
    """Runs a graph once, on the bytes of its inputs in the graph's order.

    Raises ValueError for a graph that is unreadable or in error, or inputs of the wrong size.
    Unless the status is valid, the diagnostics go to standard error and the outputs are zeros.
    """
    if not isinstance(threading_policy, ThreadingPolicy):
        raise TypeError(f"threading_policy is {threading_policy!r}, and not a ThreadingPolicy.")
    settings = {"tosa_level": tosa_level}
    if debug_filename or debug_mode or dump_intermediates or verbosity != "NONE":
        settings |= {
            "logfile": os.fsdecode(debug_filename or ""),
            "debugmask": debug_mode or "",
            "loglevel": verbosity,
            "dump_intermediates": "1" if dump_intermediates else "0",
            "fp_format": fp_format,
            "unbuffered": "1" if is_unbuffered else "0",
        }
    if initialize_variable_tensor_from_numpy:
        settings["initialize_variable_tensor_from_numpy"] = "1"
    if precise_mode:
        settings |= {"precise_mode": "1", "bounds_mode": "1" if bounds_mode else "0"}

    given = [np.asarray(each, order="C") for each in inputs]
    if any(array.dtype.hasobject for array in given):
        raise ValueError("An input holds Python objects, in place of numbers.")
    try:
        results = _core.run_once(tosa_binary, given, settings)
    except UnpredictableError as error:
        return _explain(error, tosa_binary), GraphStatus.TOSA_UNPREDICTABLE
    except GraphError as error:
        return _explain(error, tosa_binary), GraphStatus.TOSA_ERROR
    arrays: list[Array] = [np.ndarray(shape, _DTYPES[kind], data) for kind, shape, data in results]
    return arrays, GraphStatus.TOSA_VALID


def _explain(error: Exception, tosa_binary: bytes | bytearray) -> list[Array]:
    print(error, file=sys.stderr)
    return [_zeros(kind, shape) for kind, shape, _ in _core.declared_outputs(tosa_binary)]


def _zeros(kind: str, shape: list[int] | None) -> Array:
    try:
        return np.zeros(0 if shape is None else shape, _DTYPES[kind])
    except (KeyError, ValueError, MemoryError):
        return np.zeros(0)  # the output's declaration is what is wrong with the graph


def install() -> None:
    """Makes Arm's import paths give this module, here and in the children of `multiprocessing`."""
    for name in _ARM_PATHS:
        if sys.modules.get(name, tosa_reference_model) is not tosa_reference_model:
            raise RuntimeError(f"Arm's {name} is imported already. Call install() before that.")
    # A child that is spawned inherits sys.path, and no module.
    stand_ins = str(Path(__file__).with_name("_stand_ins"))
    if sys.path[:1] != [stand_ins]:
        sys.path.insert(0, stand_ins)
    _stand_in_for(_ARM_MODULE)


def _stand_in_for(name: str) -> None:
    sys.modules[name] = sys.modules[f"{name}.{_ARM_MODULE}"] = tosa_reference_model


def pytest_addoption() -> None:
    """The one hook that pytest calls before it imports any conftest.py."""
    install()


def pytest_report_header() -> str:
    return f"{_ARM_MODULE}: tosaref {_core.version}"
