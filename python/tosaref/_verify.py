"""The verifier, on arrays."""

import json
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._tensors import DTYPES, TensorInfo, info_of, raw_of


@dataclass(frozen=True)
class FailingElement:
    index: tuple[int, ...]
    result: float
    reference: float
    error: float
    bound: float


@dataclass(frozen=True)
class Judgement:
    """True if the result passes. A check on the whole tensor can fail with no failing element."""

    passes: bool
    failing: int
    worst: tuple[FailingElement, ...]
    text: str = field(repr=False)
    is_estimated: bool = False

    def __bool__(self) -> bool:
        return self.passes

    def __str__(self) -> str:
        return self.text


def judgement_of(verdict: "_core._Verdict", is_estimated: bool = False) -> Judgement:
    passes, failing, worst, text = verdict
    elements = tuple(FailingElement(tuple(each[0]), *each[1:]) for each in worst)
    return Judgement(passes, failing, elements, text.rstrip() or "compliant", is_estimated)


def joined(parts: dict[str, Judgement]) -> Judgement:
    """The worst elements are those of the first output that fails."""
    failed = {name: each for name, each in parts.items() if not each}
    return Judgement(
        passes=not failed,
        failing=sum(each.failing for each in failed.values()),
        worst=next((each.worst for each in failed.values()), ()),
        text="\n".join(f"{name!r}: {each}" for name, each in failed.items()) or "compliant",
        is_estimated=any(each.is_estimated for each in parts.values()),
    )


def verify(
    result: ArrayLike,
    reference: ArrayLike,
    bounds: ArrayLike | None = None,
    *,
    mode: str = "EXACT",
    **parameters: float,
) -> Judgement:
    """Judges a device's result by a compliance mode, such as mode="ULP", ulp=0.5.

    For a tolerance as the specification means it, `reference` and `bounds` come from a model in
    precise mode. A reference in the result's own type will do as well.
    """
    info = info_of(result, "result")
    precise_type = "fp64" if info.type.startswith(("fp", "bf")) else info.type
    if info.dtype.names:
        precise_type = "bs32_fp64_fp64"
    if precise_type != info.type and np.asarray(reference).dtype == info.dtype:
        widened = np.asarray(reference).astype(DTYPES[precise_type])
        if info.type.endswith("mxint8"):
            widened["value"] /= 64
        reference = widened
    verdict = _core.verify(
        raw_of(result, info),
        raw_of(reference, TensorInfo("reference", precise_type, info.shape)),
        None if bounds is None else raw_of(bounds, TensorInfo("bounds", precise_type, info.shape)),
        mode,
        json.dumps({name: np.asarray(value).tolist() for name, value in parameters.items()}),
    )
    return judgement_of(verdict)
