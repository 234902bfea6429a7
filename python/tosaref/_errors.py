"""Exceptions, with the diagnostics that the commands print."""

import json
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar


@dataclass(frozen=True, kw_only=True)
class Diagnostic:
    """One breach of one rule. A field that does not apply is None."""

    verdict: str
    rule: str
    found: str
    expected: str
    file: str | None = None
    operator: str | None = None
    node: int | None = None
    region: str | None = None
    location: str | None = None
    tensor: str | None = None
    element: tuple[int, ...] | None = None
    text: str = field(default="", repr=False)

    def __str__(self) -> str:
        return self.text


class Error(Exception):
    """Any verdict but valid. `sample` is its position in a batch, if it comes from one."""

    __module__ = "tosaref"
    verdict: ClassVar[str]

    def __init__(self, diagnostics: Sequence[Diagnostic]) -> None:
        super().__init__(diagnostics)
        self.diagnostics = tuple(diagnostics)
        self.sample: int | None = None

    def __str__(self) -> str:
        most_shown = 10
        lines = [] if self.sample is None else [f"in sample {self.sample}"]
        lines += map(str, self.diagnostics[:most_shown])
        if len(self.diagnostics) > most_shown:
            lines.append(f"... and {len(self.diagnostics) - most_shown} more in .diagnostics")
        return "\n".join(lines)


class UnpredictableError(Error):
    """A REQUIRE or a LEVEL_CHECK failed, so the specification allows any result."""

    __module__ = "tosaref"
    verdict = "unpredictable"


class GraphError(Error):
    """An ERROR_IF failed, or the graph is malformed."""

    __module__ = "tosaref"
    verdict = "error"


class NotRunError(Error, ValueError):
    """A wrong argument, an unreadable file, or a limit of tosaref's."""

    __module__ = "tosaref"
    verdict = "not run"


class InternalError(Error):
    """A fault in tosaref itself. Please report it."""

    __module__ = "tosaref"
    verdict = "internal error"


class OverflowWarning(RuntimeWarning):
    """A datapath's accumulator has wrapped or saturated."""

    __module__ = "tosaref"


def warn_of_overflow(text: str) -> None:
    warnings.warn(text.rstrip(), OverflowWarning, stacklevel=4)


def from_report(report_json: str, texts: Sequence[str]) -> Error:
    report = json.loads(report_json)
    diagnostics = []
    for fields, text in zip(report["diagnostics"], texts, strict=True):
        if "element" in fields:
            fields["element"] = tuple(fields["element"])
        diagnostics.append(Diagnostic(**fields, text=text.rstrip()))
    kinds = (UnpredictableError, GraphError, NotRunError, InternalError)
    return {kind.verdict: kind for kind in kinds}[report["verdict"]](diagnostics)
