"""Tensors as numpy arrays."""

import operator
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import ml_dtypes
import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core

Array: TypeAlias = NDArray[Any]
RawTensor: TypeAlias = tuple[str, list[int], Array]

# Where types share a dtype, the first is the one that an array stands for.
DTYPES: dict[str, np.dtype[Any]] = {
    "bool": np.dtype(np.bool_),
    "int8": np.dtype(np.int8),
    "int4": np.dtype(np.int8),
    "int16": np.dtype(np.int16),
    "int32": np.dtype(np.int32),
    "int64": np.dtype(np.int64),
    "int48": np.dtype(np.int64),
    "shape": np.dtype(np.int64),
    "fp16": np.dtype(np.float16),
    "fp32": np.dtype(np.float32),
    "fp64": np.dtype(np.float64),
    "bf16": np.dtype(ml_dtypes.bfloat16),
    "fp8e4m3": np.dtype(ml_dtypes.float8_e4m3fn),
    "fp8e5m2": np.dtype(ml_dtypes.float8_e5m2),
    "fp6e2m3": np.dtype(ml_dtypes.float6_e2m3fn),
    "fp6e3m2": np.dtype(ml_dtypes.float6_e3m2fn),
    "fp4e2m1": np.dtype(ml_dtypes.float4_e2m1fn),
    "fp8ue8m0": np.dtype(ml_dtypes.float8_e8m0fnu),
    "mxint8": np.dtype(np.int8),
}

BLOCK_SIZE = 32
_BLOCK_TYPES = [
    *(("fp8ue8m0", kind) for kind in ("fp8e4m3", "fp8e5m2", "fp6e2m3", "fp6e3m2", "fp4e2m1")),
    ("fp8ue8m0", "mxint8"),
    ("fp64", "fp64"),
]
DTYPES |= {
    f"bs32_{scale}_{value}": np.dtype([("value", DTYPES[value]), ("scale", DTYPES[scale])])
    for scale, value in _BLOCK_TYPES
}


@dataclass(frozen=True)
class TensorInfo:
    """An input, an output or a variable. `type` is TOSA's name for its elements.

    A dynamic size is -1, and a dynamic rank makes the shape None.
    """

    name: str
    type: str
    shape: tuple[int, ...] | None

    @property
    def dtype(self) -> np.dtype[Any]:
        return DTYPES[self.type]


def allows(info: TensorInfo, shape: tuple[int, ...]) -> bool:
    if info.shape is None or info.shape == shape:
        return True
    return len(shape) == len(info.shape) and all(
        declared < 0 or declared == size for declared, size in zip(info.shape, shape, strict=True)
    )


def block_scaled(values: ArrayLike, scales: ArrayLike) -> Array:
    """A block-scaled array, from values and one scale for each 32 of them on the last axis.

    It has the fields "value" and "scale", so array["scale"][..., ::32] gives the scales back.
    """
    values, scales = native(values), native(scales)
    dtype = np.dtype([("value", values.dtype), ("scale", scales.dtype)])
    if dtype not in DTYPES.values():
        found = f"values of {values.dtype} and scales of {scales.dtype}"
        wanted = "fp8, fp6 or fp4 values, or mxint8 as int8, and scales of ml_dtypes.float8_e8m0fnu"
        _core.refuse("array.dtype", found, wanted)
    if scales.ndim == 0 or values.shape != (*scales.shape[:-1], scales.shape[-1] * BLOCK_SIZE):
        found = f"values of shape {values.shape} and scales of shape {scales.shape}"
        _core.refuse("array.shape", found, "one scale for each 32 values on the last axis")
    array = np.empty(values.shape, dtype)
    array["value"] = values
    array["scale"] = np.repeat(scales, BLOCK_SIZE, axis=-1)
    return array


class Outputs:
    """The arrays of one run, by position or by name. Like a tuple, it iterates over the arrays."""

    def __init__(self, names: Iterable[str], arrays: Iterable[Array]) -> None:
        self._names = tuple(names)
        self._arrays = tuple(arrays)

    def __getitem__(self, key: int | str) -> Array:
        if not isinstance(key, str):
            return self._arrays[key]
        if key not in self._names:
            raise KeyError(f"{key!r} is not among the outputs {self._names}")
        return self._arrays[self._names.index(key)]

    def __len__(self) -> int:
        return len(self._arrays)

    def __iter__(self) -> Iterator[Array]:
        return iter(self._arrays)

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and name in self._names

    def values(self) -> tuple[Array, ...]:
        return self._arrays

    def keys(self) -> tuple[str, ...]:
        return self._names

    def items(self) -> Iterator[tuple[str, Array]]:
        return zip(self._names, self._arrays, strict=True)

    def __repr__(self) -> str:
        return f"Outputs({dict(self.items())!r})"


def infos_of(descriptions: Iterable[tuple[str, list[int] | None, str]]) -> tuple[TensorInfo, ...]:
    return tuple(
        TensorInfo(name, kind, None if shape is None else tuple(shape))
        for kind, shape, name in descriptions
    )


def array_of(raw: tuple[str, list[int], bytearray]) -> Array:
    kind, shape, data = raw
    return np.ndarray(shape, DTYPES[kind], data)


def native(value: ArrayLike) -> Array:
    """The same numbers, in this machine's byte order."""
    array = np.asarray(value)
    return array if array.dtype.isnative else array.astype(array.dtype.newbyteorder())


def with_type(value: ArrayLike, info: TensorInfo) -> Array:
    """Converts nothing that could change a value, or give bits another meaning."""
    array = native(value)
    if array.dtype == info.dtype:
        return array
    if info.type == "int4" and array.dtype == ml_dtypes.int4:
        return array.astype(np.int8)
    if info.dtype.names:
        remedy = "tosaref.block_scaled() makes one from values and scales"
    elif array.dtype.names:
        remedy = "This one has values and scales, and the other must have them too"
    elif array.dtype.type is np.void:
        module = "np" if hasattr(np, info.dtype.name) else "ml_dtypes"
        remedy = f"These are bit patterns: take .view({module}.{info.dtype})"
    elif array.dtype.kind in "OSU":
        remedy = "np.load() reads one from a file"
    else:
        remedy = "astype() converts values, and view() takes bit patterns"
    found = f"{array.dtype} for {info.name!r}, which must be {info.type}"
    _core.refuse("array.dtype", found, f"an array of {info.dtype}. {remedy}")


def as_tensor(value: ArrayLike, info: TensorInfo) -> Array:
    array = with_type(value, info)
    if not allows(info, array.shape):
        has_samples = allows(info, array.shape[1:]) or allows(info, (1, *array.shape[1:]))
        expected = f"shape {info.shape}" + ("; run_batch() takes many" if has_samples else "")
        _core.refuse("array.shape", f"shape {array.shape} for {info.name!r}", expected)
    return np.asarray(array, order="C")


def raw_of(value: ArrayLike, info: TensorInfo) -> RawTensor:
    array = as_tensor(value, info)
    return info.type, list(array.shape), array


def info_of(value: ArrayLike, name: str, kind: str | None = None) -> TensorInfo:
    """The tensor that an array stands for, where no graph says so."""
    array = native(value)
    if kind is None and array.dtype == ml_dtypes.int4:
        kind = "int4"
    kind = kind or next((kind for kind, dtype in DTYPES.items() if dtype == array.dtype), None)
    if kind not in DTYPES:
        found = f"{kind or array.dtype} for {name!r}"
        _core.refuse("array.dtype", found, f"one of the TOSA types {list(DTYPES)}")
    return TensorInfo(name, kind, array.shape)


def load_npy(path: str | os.PathLike[str], type: str) -> Array:
    """Reads a file of the commands as a tensor of this TOSA type, with any scales beside it."""
    if type not in DTYPES:
        _core.refuse("array.dtype", repr(type), f"one of the TOSA types {list(DTYPES)}")
    return array_of(_core.load_npy(os.fsdecode(path), type))


def save_npy(path: str | os.PathLike[str], array: ArrayLike, *, type: str | None = None) -> None:
    """Writes an array as the commands read it: packed, and with any scales beside it."""
    _core.save_npy(os.fsdecode(path), raw_of(array, info_of(array, "array", type)))


def shapes_of(shapes: Mapping[str, Sequence[int]]) -> dict[str, tuple[int, ...]]:
    try:
        return {
            name: tuple(map(int, np.array([operator.index(size) for size in shape], np.int32)))
            for name, shape in shapes.items()
        }
    except (AttributeError, OverflowError, TypeError):
        _core.refuse("array.shape", repr(shapes), "a dict from names to sizes, which are integers")


def save_hex(
    path: str | os.PathLike[str], array: ArrayLike, *, type: str | None = None, per_line: int = 1
) -> None:
    """Writes an array for $readmemh, with `per_line` elements in each word, the first lowest.

    `type` is needed for "int4" and "int48", whose arrays are those of int8 and int64.
    """
    _core.save_hex(os.fsdecode(path), raw_of(array, info_of(array, "array", type)), per_line)
