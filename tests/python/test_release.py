"""Every name and argument that a release offered is still there."""

import dataclasses
import enum
import inspect
import itertools
import json
from pathlib import Path

import pytest

import tosaref
import tosaref.compat

RELEASES = sorted((Path(__file__).parents[1] / "release").glob("*/python_names.json"))


def parameters_of(thing):
    """The names in order. A star marks a keyword, and an equals sign one with a default."""
    if not inspect.isfunction(thing):
        return []
    return [
        "*" * (each.kind is each.KEYWORD_ONLY) + each.name + "=" * (each.default is not each.empty)
        for each in inspect.signature(thing).parameters.values()
    ]


def public_names():
    """Each dotted name, with its parameters. A release's python_names.json is this, as JSON."""
    offered = {f"tosaref.{name}": getattr(tosaref, name) for name in tosaref.__all__}
    for name in ("run", "install", "GraphStatus"):
        offered[f"tosaref.compat.{name}"] = getattr(tosaref.compat, name)
    names = {}
    for name, thing in offered.items():
        names[name] = parameters_of(thing)
        if not inspect.isclass(thing):
            continue
        members = dict(thing.__members__ if issubclass(thing, enum.Enum) else vars(thing))
        if dataclasses.is_dataclass(thing):
            members |= {each.name: None for each in dataclasses.fields(thing)}
        for member, value in members.items():
            if member == "__init__" or not member.startswith("_"):
                names[f"{name}.{member}"] = parameters_of(value)
    return names


def test_there_is_a_release():
    assert RELEASES


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.parent.name)
def test_its_calls_still_bind(release):
    today = public_names()
    for name, released in json.loads(release.read_text()).items():
        positional = list(itertools.takewhile(lambda each: not each.startswith("*"), released))
        assert today[name][: len(positional)] == positional, name
        assert set(released) <= set(today[name]), name
        assert all(each.endswith("=") for each in set(today[name]) - set(released)), name
