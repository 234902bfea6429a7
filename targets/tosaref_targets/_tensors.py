"""A test's inputs and outputs, as arrays with one item for each element."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._outcomes import Unsupported, Unusable

# By TOSA's name: MLIR's name, the bits, and numpy's type. For a narrow float that holds the bits.
TYPES = {
    "bool": ("i1", 1, "?"),
    "int4": ("i4", 4, "i1"),
    "int8": ("i8", 8, "i1"),
    "int16": ("i16", 16, "<i2"),
    "int32": ("i32", 32, "<i4"),
    "int48": ("i48", 48, "<i8"),
    "int64": ("i64", 64, "<i8"),
    "fp16": ("f16", 16, "<f2"),
    "fp32": ("f32", 32, "<f4"),
    "bf16": ("bf16", 16, "<u2"),
    "fp8e4m3": ("f8E4M3FN", 8, "u1"),
    "fp8e5m2": ("f8E5M2", 8, "u1"),
    "fp8ue8m0": ("f8E8M0FNU", 8, "u1"),
    "fp6e2m3": ("f6E2M3FN", 6, "u1"),
    "fp6e3m2": ("f6E3M2FN", 6, "u1"),
    "fp4e2m1": ("f4E2M1FN", 4, "u1"),
}


def packed(items: NDArray[Any], bits: int) -> NDArray[np.uint8]:
    """The low bits of each byte as a stream, from the lowest up. Each row starts a new byte."""
    spread = np.unpackbits(items.view(np.uint8)[..., None], axis=-1, count=bits, bitorder="little")
    return np.packbits(spread.reshape(*items.shape[:-1], -1), axis=-1, bitorder="little")


def unpacked(rows: NDArray[np.uint8], bits: int, length: int) -> NDArray[np.uint8]:
    stream = np.unpackbits(rows, axis=-1, count=bits * length, bitorder="little")
    return np.packbits(stream.reshape(*rows.shape[:-1], length, bits), axis=-1, bitorder="little")


@dataclass(frozen=True)
class Tensor:
    type: str
    shape: tuple[int, ...]
    file: Path

    def _facts(self) -> tuple[str, int, str]:
        if self.type not in TYPES:
            raise Unsupported(f"the adapter cannot pass a tensor of {self.type}")
        return TYPES[self.type]

    @property
    def mlir_element(self) -> str:
        return self._facts()[0]

    @property
    def bits(self) -> int:
        return self._facts()[1]

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(self._facts()[2])

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def spelled(self, element: str | None = None) -> str:
        """Such as 2x3xf32."""
        return "x".join([*map(str, self.shape), element or self.mlir_element])

    def _is_packed_in_file(self) -> bool:
        return self.type.startswith("fp") and self.bits < 8

    def read(self) -> NDArray[Any]:
        array: NDArray[Any] = np.load(self.file)
        if self._is_packed_in_file():
            array = unpacked(np.atleast_1d(array), self.bits, (1, *self.shape)[-1])
        return array.view(self.dtype).reshape(self.shape)

    def write(self, result: NDArray[Any] | bytes) -> None:
        """Takes an array like read()'s, or its bytes. Bits above an integer's own are ignored."""
        if not isinstance(result, bytes):
            holds_bits = self.dtype.kind == "u" and result.itemsize == self.dtype.itemsize
            if result.shape != self.shape or (result.dtype != self.dtype and not holds_bits):
                raise ValueError(f"{result.dtype}{result.shape} for {self.dtype}{self.shape}")
            result = result.tobytes()
        if len(result) != self.size * self.dtype.itemsize:
            raise Unusable(f"{len(result)} bytes for {self.spelled()}")
        array = np.frombuffer(result, self.dtype).reshape(self.shape)
        if self.dtype.kind == "i":
            spare = 8 * self.dtype.itemsize - self.bits
            array = np.asarray(array << spare >> spare, self.dtype)
        elif self._is_packed_in_file():
            array = packed(np.atleast_1d(array), self.bits)
        elif self.dtype.kind == "u":
            array = array.view(f"V{self.dtype.itemsize}")
        with self.file.open("wb") as file:
            np.save(file, array)
