"""What a model's graph holds."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from . import _core
from ._tensors import Array, TensorInfo, array_of, infos_of


@dataclass(frozen=True)
class Operator:
    """One use of an operator. Its name and its attributes are the specification's."""

    name: str
    inputs: tuple[TensorInfo, ...]
    outputs: tuple[TensorInfo, ...]
    attributes: Mapping[str, object]
    location: str


@dataclass(frozen=True)
class Region:
    """The main graph, a branch, or a loop's condition or body. Operators are in file order."""

    name: str
    inputs: tuple[TensorInfo, ...]
    outputs: tuple[TensorInfo, ...]
    operators: tuple[Operator, ...]
    constants: Mapping[str, Array]


class _Constants(Mapping[str, Array]):
    """Copies each constant only when it is asked for."""

    def __init__(self, plan: _core.Plan, region: int, positions: dict[str, int]) -> None:
        self._plan = plan
        self._region = region
        self._positions = positions

    def __getitem__(self, name: str) -> Array:
        return array_of(self._plan.constant(self._region, self._positions[name]))

    def __contains__(self, name: object) -> bool:
        return name in self._positions

    def __iter__(self) -> Iterator[str]:
        return iter(self._positions)

    def __len__(self) -> int:
        return len(self._positions)

    def __repr__(self) -> str:
        return f"<constants {list(self)}>"


def _at(values: tuple[TensorInfo, ...], positions: tuple[int, ...]) -> tuple[TensorInfo, ...]:
    return tuple(values[position] for position in positions)


def regions_of(plan: _core.Plan) -> Iterator[Region]:
    for number, (name, raw_values, inputs, outputs, nodes, constants) in enumerate(plan.regions()):
        values = infos_of(raw_values)
        operators = tuple(
            Operator(operator, _at(values, taken), _at(values, given), attributes, location)
            for operator, taken, given, attributes, location in nodes
        )
        data = _Constants(plan, number, {values[each].name: each for each in constants})
        yield Region(name, _at(values, inputs), _at(values, outputs), operators, data)
