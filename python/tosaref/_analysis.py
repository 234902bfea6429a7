"""What Model.prove() and Model.stats() return."""

import json
import os
from pathlib import Path
from typing import Any

from . import _core
from ._tensors import Outputs


class Analysis:
    """A report with a row for each layer. `json` is what the command prints with --json."""

    __module__ = "tosaref"

    def __init__(self, report: _core.Report) -> None:
        self._report = report
        self.json: dict[str, Any] = json.loads(report.json())

    @property
    def layers(self) -> list[dict[str, Any]]:
        return list(self.json["layers"])

    def save_html(self, path: str | os.PathLike[str]) -> None:
        Path(path).write_text(self._report.html(), encoding="utf-8")

    def save_overlay(self, path: str | os.PathLike[str]) -> None:
        """Node data for Model Explorer."""
        Path(path).write_text(self._report.overlay(), encoding="utf-8")

    def __str__(self) -> str:
        return self._report.text(False).rstrip()


class Proof(Analysis):
    """True if it is proven. `counterexample` has the inputs that break a rule, or is None."""

    __module__ = "tosaref"

    def __init__(self, report: _core.Report, counterexample: Outputs | None) -> None:
        super().__init__(report)
        self.counterexample = counterexample

    @property
    def verdict(self) -> str:
        """One of "proven", "counterexample" and "undecided"."""
        return str(self.json["verdict"])

    def __bool__(self) -> bool:
        return self.verdict == "proven"
