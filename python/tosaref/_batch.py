"""Cuts arrays into the samples of a batch, and stacks the results."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._tensors import Array, TensorInfo, allows, array_of, infos_of, with_type


def split(values: Sequence[ArrayLike], inputs: Sequence[TensorInfo]) -> tuple[int, list[Array]]:
    """The number of samples, and each input with a leading axis of that size."""
    arrays = [with_type(value, info) for value, info in zip(values, inputs, strict=True)]
    counts = {}
    for array, info in zip(arrays, inputs, strict=True):
        if info.shape is not None and allows(info, array.shape):
            continue
        stands_for_batch_axis = allows(info, (1, *array.shape[1:]))
        if array.ndim == 0 or not (allows(info, array.shape[1:]) or stands_for_batch_axis):
            _core.refuse(
                "array.shape",
                f"shape {array.shape} for {info.name!r}",
                f"a sample axis, and then shape {info.shape}",
            )
        counts[info.name] = len(array)
    if len(set(counts.values())) > 1:
        _core.refuse("samples.count", f"these numbers of samples: {counts}", "as many for each")

    count = next(iter(counts.values()), 1)
    return count, [
        _with_whole_samples(array, info)
        if info.name in counts
        else np.broadcast_to(array, (count, *array.shape))
        for array, info in zip(arrays, inputs, strict=True)
    ]


def _with_whole_samples(array: Array, info: TensorInfo) -> Array:
    return array if allows(info, array.shape[1:]) else array[:, np.newaxis]


def plan_for(plan: _core.Plan, inputs: list[Array]) -> _core.Plan:
    """With the shapes of these inputs' samples."""
    names = (name for _, _, name in plan.inputs())
    return plan.specialised({name: a.shape[1:] for name, a in zip(names, inputs, strict=True)})


def reader(inputs: list[Array]) -> Callable[[int], list[Array]]:
    return lambda sample: [np.asarray(array[sample], order="C") for array in inputs]


def run_samples(
    plan: _core.Plan, variables: _core.Runner, count: int, inputs: list[Array], jobs: int
) -> list[Array]:
    """Each sample starts with the variables of that runner."""
    plan = plan_for(plan, inputs)
    outputs = [np.empty((count, *(i.shape or ())), i.dtype) for i in infos_of(plan.outputs())]

    def write(sample: int, results: list[tuple[str, list[int], bytearray]]) -> None:
        for output, result in zip(outputs, results, strict=True):
            output[sample] = array_of(result)

    _core.run_batch(plan, variables, count, jobs, reader(inputs), write)
    return outputs
