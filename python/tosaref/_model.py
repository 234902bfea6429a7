"""A graph that is loaded once and run many times."""

import functools
import os
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _batch, _core
from ._analysis import Analysis, Proof
from ._graph import Region, regions_of
from ._replace import Replacement
from ._tensors import Array, Outputs, TensorInfo, array_of, as_tensor, infos_of, raw_of, shapes_of
from ._verify import Judgement, joined, judgement_of

Inputs: TypeAlias = Mapping[str, ArrayLike] | Sequence[ArrayLike] | ArrayLike
Names: TypeAlias = str | Iterable[str] | None
Shapes: TypeAlias = dict[str, tuple[int, ...]]
Choice: TypeAlias = str | Iterable[str | TensorInfo] | None


class _Plan:
    """The graph, planned for one choice of outputs."""

    def __init__(self, graph: _core.LoadedGraph, shapes: Shapes, outputs: tuple[str, ...]) -> None:
        self.core = graph.plan(outputs).specialised(shapes)
        self.names = tuple(name for _, _, name in self.core.outputs())
        self.idle_runners: list[_core.Runner] = []


def _as_tuple(outputs: Choice) -> tuple[str, ...]:
    """Empty for the usual outputs."""
    if outputs is None:
        return ()
    chosen = [outputs] if isinstance(outputs, str) else outputs
    names = tuple(each.name if isinstance(each, TensorInfo) else each for each in chosen)
    if not names:
        _core.refuse("run.output_name", "an empty list of outputs", "at least one name, or None")
    return names


def _as_text(setting: object) -> str:
    if isinstance(setting, bool):
        return str(int(setting))
    if isinstance(setting, Iterable) and not isinstance(setting, str):
        return ",".join(setting)
    return os.fsdecode(setting) if isinstance(setting, os.PathLike) else str(setting)


def _by_name(values: Mapping[str, Any] | None, rule: str) -> Mapping[str, Any]:
    if values is not None and not isinstance(values, Mapping):
        _core.refuse(rule, repr(values), "a dict by the name of the input")
    return values or {}


def _in_order_of(arrays: Inputs, names: list[str], rule: str) -> Sequence[ArrayLike]:
    if isinstance(arrays, Mapping):
        if arrays.keys() != set(names):
            _core.refuse(rule, f"arrays for {list(arrays)}", f"arrays for {names}")
        return [arrays[name] for name in names]
    values: list[Any] = list(arrays) if isinstance(arrays, list | tuple | Outputs) else [arrays]
    if len(values) != len(names):
        wanted = f"an array for each of {names}. np.stack() joins the samples of a batch"
        _core.refuse(rule, f"a list of {len(values)}", wanted)
    return values


class Model:
    """A TOSA graph that has passed every static check. Threads may share it.

    `graph` is a path, or the contents of a file. `outputs` names any tensors to return in place of
    the graph's own outputs. `input_shapes` is as in specialised(). `replace` has functions to
    run in place of operators, by operator or by result. The other keywords are the commands' flags,
    with the same defaults.
    """

    __module__ = "tosaref"

    def __init__(
        self,
        graph: str | os.PathLike[str] | bytes | bytearray | memoryview,
        *,
        outputs: Choice = None,
        input_shapes: Mapping[str, Sequence[int]] | None = None,
        function: str | None = None,
        tosa_level: str | None = None,
        tosa_version: str | None = None,
        profile: Names = None,
        extension: Names = None,
        custom_op_lib_path: str | os.PathLike[str] | None = None,
        precise_mode: bool = False,
        engine: str | None = None,
        threads: int | None = None,
        instruction_set: str | None = None,
        max_tensor_size: int | str | None = None,
        max_memory: int | str | None = None,
        max_nesting: int | None = None,
        max_iterations: int | None = None,
        datapath: str | os.PathLike[str] | None = None,
        replace: Mapping[str, Callable[..., Any]] | None = None,
    ) -> None:
        settings = {
            name: _as_text(value)
            for name, value in locals().items()
            if name not in ("self", "graph", "outputs", "input_shapes", "replace")
            and value is not None
        }
        source = os.fsdecode(graph) if isinstance(graph, os.PathLike) else graph
        if isinstance(datapath, os.PathLike):
            settings["datapath"] = os.path.abspath(datapath)  # never a preset
        elif not isinstance(datapath, str | None):
            _core.refuse("datapath.name", type(datapath).__name__, "a preset, or a file's path")
        if replace and settings["precise_mode"] != "0":
            _core.refuse("run.replacement", "precise mode", "none in precise mode")
        # The native model only borrows these.
        self._replacements = {key: Replacement(key, each) for key, each in (replace or {}).items()}
        self._loaded = _core.load(source, settings, self._replacements)
        self._settings = settings
        self._chosen = _as_tuple(outputs)
        self._jobs = int(threads or 0) or len(os.sched_getaffinity(0))
        self._prepare(input_shapes or {})

    def _prepare(self, shapes: Mapping[str, Sequence[int]]) -> None:
        self._shapes = shapes_of(shapes)
        plan_for = functools.partial(_Plan, self._loaded, self._shapes)
        self._plan_for = functools.lru_cache(maxsize=4)(plan_for)
        self._usual_plan = self._plan_for(self._chosen)
        self._inputs = infos_of(self._usual_plan.core.inputs())
        self._variables = infos_of(self._usual_plan.core.variables())

        # The one runner that holds the variables, and its plan.
        self._locks: dict[int, threading.RLock] = {}
        self._state = _core.Runner(self._usual_plan.core, None)
        self._state_plan = self._usual_plan

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy, or a pickle, has variables of its own, with the values that these have now."""
        with self._state_lock:
            values = {info.name: self.get_variable(info.name) for info in self._variables}
        keywords: dict[str, Any] = {
            **self._settings,
            "outputs": self._chosen or None,
            "input_shapes": self._shapes,
            "replace": {key: each.function for key, each in self._replacements.items()},
        }
        return functools.partial(Model, **keywords), (self._loaded.contents(),), values

    def __setstate__(self, variables: dict[str, Array]) -> None:
        for name, value in variables.items():
            self.set_variable(name, value)

    @property
    def _state_lock(self) -> "threading.RLock":
        # A forked child may have inherited its parent's in the hands of a thread that it lacks.
        return self._locks.setdefault(os.getpid(), threading.RLock())

    @property
    def tensors(self) -> tuple[TensorInfo, ...]:
        """All that the main region computes, in the file's order. Any can be an output."""
        return infos_of(self._usual_plan.core.tensors())

    @property
    def inputs(self) -> tuple[TensorInfo, ...]:
        return self._inputs

    @property
    def outputs(self) -> tuple[TensorInfo, ...]:
        return infos_of(self._usual_plan.core.outputs())

    @property
    def variables(self) -> tuple[TensorInfo, ...]:
        return self._variables

    @property
    def regions(self) -> tuple[Region, ...]:
        """The graph, with its operators and constants. The first region is the one that runs."""
        return tuple(regions_of(self._usual_plan.core))

    def specialised(self, input_shapes: Mapping[str, Sequence[int]]) -> "Model":
        """A model in which these dynamic inputs have these shapes, and all that follows is checked.

        It shares the constants, and starts with the graph's own variables. run() does not need
        this: it takes dynamic shapes from its arrays.
        """
        model = object.__new__(Model)
        model.__dict__.update(self.__dict__)
        model._prepare({**self._shapes, **shapes_of(input_shapes)})
        return model

    def run(self, inputs: Inputs = (), *, outputs: Choice = None) -> Outputs:
        """Takes a dict by name, a list or tuple by position, or the one input's array.

        `outputs` names any tensors to return from this run. A run that fails or is interrupted
        leaves the variables as they were.
        """
        return self._run(inputs, outputs, with_bounds=False)[0]

    def run_with_bounds(
        self, inputs: Inputs = (), *, outputs: Choice = None
    ) -> tuple[Outputs, Outputs]:
        """In precise mode: the references and the bounds that verify() takes."""
        return self._run(inputs, outputs, with_bounds=True)

    def run_batch(self, inputs: Inputs, *, outputs: Choice = None) -> Outputs:
        """Runs samples in parallel. Inputs and outputs have a leading sample axis.

        In an input, that axis may take the place of a leading 1. An input without it serves every
        sample. Each sample starts from the variables as they are now, and leaves them so.
        """
        plan = self._plan(outputs)
        count, arrays = _batch.split(self._in_order(inputs), self._inputs)
        start = _core.Runner(plan.core, 1)
        with self._state_lock:
            start.copy_variables(self._state)
        return Outputs(plan.names, _batch.run_samples(plan.core, start, count, arrays, self._jobs))

    def judge(self, inputs: Inputs, results: Inputs) -> Judgement:
        """Judges a device's results for these inputs, as `tosaref conform` does.

        `results` is like `inputs`. A dict may hold any tensors of the main region. The run starts
        from the variables as they are now, and leaves them so.
        """
        if self._settings.get("precise_mode") == "1":
            _core.refuse("judge.model", "a model in precise mode", "one without precise_mode")
        plan = self._plan(list(results) if isinstance(results, Mapping) else None)
        arrays = list(map(as_tensor, self._in_order(inputs), self._inputs))
        ordered = _in_order_of(results, list(plan.names), "judge.results")
        given = list(map(as_tensor, ordered, infos_of(plan.core.outputs())))
        with self._state_lock:
            verdicts = _core.judge(plan.core, self._state, arrays, given)
        parts = [judgement_of(*verdict) for verdict in verdicts]
        return joined(dict(zip(plan.names, parts, strict=True)))

    def prove(
        self,
        ranges: Mapping[str, tuple[float, float]] | None = None,
        *,
        data: Inputs | None = None,
        accumulator_bits: int | None = None,
        zero_variables: bool = False,
        seconds: int | None = None,
        seed: int | None = None,
        output_dir: str | os.PathLike[str] | None = None,
    ) -> Proof:
        """Decides whether any input can break a REQUIRE, as `tosaref prove` does.

        `ranges` has the least and the most value of some inputs. `data` is a batch, which adds the
        widths that it reaches. The variables start as the graph has them.
        """
        settings = {
            name: _as_text(value)
            for name, value in locals().items()
            if name not in ("self", "ranges", "data") and value is not None
        }
        if self._replacements or "datapath" in self._settings:
            _core.refuse("prove.model", "a datapath, or a replaced operator", "a plain model")
        plan, count, arrays = self._samples(data)
        ends = {}
        for name, pair in _by_name(ranges, "prove.range").items():
            if np.shape(pair) != (2,):
                _core.refuse("prove.range", f"{pair!r} for {name!r}", "a pair (least, most)")
            ends[name] = (float(pair[0]), float(pair[1]))
        report, found = _core.prove(plan, ends, settings, count, _batch.reader(arrays))
        names = tuple(info.name for info in self._inputs)
        return Proof(report, None if found is None else Outputs(names, map(array_of, found)))

    def stats(
        self,
        inputs: Inputs,
        *,
        against: "Model | None" = None,
        input_scale: Mapping[str, float] | None = None,
        sequence: bool = False,
    ) -> Analysis:
        """What a batch shows of each layer, as in `tosaref stats`. `against` is the float model.

        The variables start as the graph has them, and a `sequence` carries them.
        """
        plan, count, arrays = self._samples(inputs)
        if not isinstance(against, Model) and (against is not None or input_scale):
            _core.refuse("stats.against", repr(against), "the Model of the float graph")
        floats = None if against is None else against._samples(None)[0]
        scales = {k: float(v) for k, v in _by_name(input_scale, "stats.input_scale").items()}
        return Analysis(_core.stats(plan, count, _batch.reader(arrays), sequence, floats, scales))

    def _samples(self, inputs: Inputs | None) -> tuple[_core.Plan, int, list[Array]]:
        if self._settings.get("precise_mode") == "1":
            _core.refuse("analysis.model", "a model in precise mode", "one without precise_mode")
        if inputs is None:
            return self._usual_plan.core, 0, []
        count, arrays = _batch.split(self._in_order(inputs), self._inputs)
        if count == 0:
            _core.refuse("samples.count", "no samples", "at least one")
        return _batch.plan_for(self._usual_plan.core, arrays), count, arrays

    def get_variable(self, name: str) -> Array:
        """A copy of what the variable holds now."""
        with self._state_lock:
            return array_of(self._state.variable(name))

    def set_variable(self, name: str, value: ArrayLike) -> None:
        info = next((each for each in self._variables if each.name == name), None)
        if info is None:
            names = [each.name for each in self._variables]
            _core.refuse("run.variable_name", f"{name!r}", f"one of the variables {names}")
        with self._state_lock:
            self._state.set_variable(name, raw_of(value, info))

    def reset_variables(self) -> None:
        """Back to what the graph starts them with."""
        with self._state_lock:
            self._state.reset_variables()

    def _plan(self, outputs: Choice) -> _Plan:
        names = _as_tuple(outputs)
        return self._plan_for(names) if names else self._usual_plan

    def _in_order(self, inputs: Inputs) -> Sequence[ArrayLike]:
        return _in_order_of(inputs, [info.name for info in self._inputs], "run.inputs")

    def _run(self, inputs: Inputs, outputs: Choice, with_bounds: bool) -> tuple[Outputs, Outputs]:
        plan = self._plan(outputs)
        arrays = list(map(as_tensor, self._in_order(inputs), self._inputs))
        if self._variables:
            with self._state_lock:
                results, bounds = self._state_for(plan).run(arrays, with_bounds)
        else:
            try:
                runner = plan.idle_runners.pop()
            except IndexError:
                runner = _core.Runner(plan.core, None)
            results, bounds = runner.run(arrays, with_bounds)
            plan.idle_runners.append(runner)
        return Outputs(plan.names, map(array_of, results)), Outputs(
            plan.names, map(array_of, bounds)
        )

    def _state_for(self, plan: _Plan) -> _core.Runner:
        if plan is not self._state_plan:
            runner = _core.Runner(plan.core, None)
            runner.copy_variables(self._state)
            self._state, self._state_plan = runner, plan
        return self._state
