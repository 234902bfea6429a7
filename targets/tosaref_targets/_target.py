"""The base of every adapter."""

import re
import subprocess
from collections.abc import Mapping
from typing import Any, ClassVar

from ._test import Test


class Target:
    """One instance runs many tests, one at a time, so it may start a slow device in __init__."""

    # Each program that must be on the PATH, with the command that installs it.
    tools: ClassVar[Mapping[str, str]] = {}
    # A regular expression for the errors by which a tool says that it does not support something.
    lacks: ClassVar[str | None] = None

    def __init__(self, flags: list[str]) -> None:
        self.flags = flags

    def versions(self) -> dict[str, str]:
        """For the report. A run resumes only with the same ones."""
        return {tool: version_of(tool) for tool in self.tools}

    def run(self, test: Test) -> None:
        """Writes each of test.outputs, or raises Refused or Unsupported."""
        raise NotImplementedError(f"{type(self).__name__} has no run()")

    def close(self) -> None:
        """Called after the last test, and after one that has run out of time."""

    def _lit_test(self, test: Test, evidence: Mapping[str, Any]) -> tuple[list[str], str]:
        """The RUN lines and the text of a test for LLVM's lit, which fails as this one has."""
        return [], ""


def version_of(tool: str) -> str:
    said = subprocess.run([tool, "--version"], capture_output=True, check=False)
    found = (
        re.search(rb"\d+\.\d+[\w.]*", said.stdout + said.stderr) if not said.returncode else None
    )
    return found[0].decode() if found else "unknown"
