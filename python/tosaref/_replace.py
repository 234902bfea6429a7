"""Users' functions in place of operators."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from . import _core
from ._tensors import Array, TensorInfo, array_of, infos_of


def _parameters_of(function: Callable[..., Any]) -> Mapping[str, inspect.Parameter]:
    """A ufunc's keywords are numpy's own, and some built-in functions have no signature."""
    try:
        return {} if isinstance(function, np.ufunc) else inspect.signature(function).parameters
    except ValueError:
        return {}


class Replacement:
    """Calls the function for a node, and checks what it returns."""

    def __init__(self, name: str, function: Callable[..., Any]) -> None:
        if not callable(function):
            _core.refuse("run.replacement", f"{function!r} for {name!r}", "a function")
        self.name = name
        self.function = function
        parameters = _parameters_of(function)
        self._keywords = {k for k, each in parameters.items() if each.kind == each.KEYWORD_ONLY}
        self._takes_all = any(each.kind == each.VAR_KEYWORD for each in parameters.values())

    def __call__(
        self,
        inputs: list["_core._Result"],
        attributes: Mapping[str, object],
        outputs: list["_core._Description"],
    ) -> list[Array]:
        wanted = {k: v for k, v in attributes.items() if self._takes_all or k in self._keywords}
        results = self.function(*map(array_of, inputs), **wanted)
        infos = infos_of(outputs)
        listed = list(results) if isinstance(results, tuple) else [results]
        if len(listed) != len(infos):
            found = f"{len(listed)} results from the function for {self.name!r}"
            _core.refuse("run.replacement_result", found, f"{len(infos)}, in a tuple if several")
        return list(map(self._checked, listed, infos))

    def _checked(self, result: Any, info: TensorInfo) -> Array:
        """It converts nothing, since a conversion would round in the function's place."""
        array = np.asarray(result, order="C")
        if array.dtype != info.dtype or array.shape != info.shape:
            _core.refuse(
                "run.replacement_result",
                f"{array.dtype} of shape {array.shape} from the function for {self.name!r}",
                f"{info.dtype} of shape {info.shape}, for {info.name!r}",
            )
        return array
