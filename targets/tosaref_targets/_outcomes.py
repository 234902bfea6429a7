"""The ways in which a test can end without results."""

import re
import signal
from enum import Enum


class Stage(Enum):
    """What a command is doing. The values are the outcomes if it fails, and if it crashes."""

    VERIFY = ("refused", "compiler_crash")
    COMPILE = ("compiler_error", "compiler_crash")
    RUN = ("error", "crash")


class Ending(Exception):
    """The implementation's own doing. Any other exception is the adapter's fault."""

    def __init__(self, outcome: str, output: str) -> None:
        super().__init__(output)
        self.outcome = outcome
        self.output = output


class Refused(Ending):
    """The implementation finds the graph invalid."""

    def __init__(self, reason: str) -> None:
        super().__init__("refused", reason)


class Unsupported(Ending):
    """The implementation lacks an operator, a type or an extension of the graph."""

    def __init__(self, reason: str) -> None:
        super().__init__("unsupported", reason)


class Unusable(Ending):
    """It has run, and its output is missing or has the wrong size."""

    def __init__(self, reason: str) -> None:
        super().__init__("ran", reason)


def fatal_signal(exit_code: int) -> signal.Signals | None:
    """A shell reports a signal as 128 more, and the script of a pip package as 256 less it."""
    for each in signal.Signals:
        if exit_code in (-each, 128 + each) or (exit_code == 256 - each and each > signal.SIGQUIT):
            return each
    return None


def gist_of(output: str) -> str:
    """The line that says what is wrong, without what differs from one test to the next."""
    lines = output.strip().splitlines() or [""]
    telling = re.compile(r"error|assert|fail|abort|what\(\)", re.IGNORECASE)
    line = next(filter(telling.search, lines), lines[0])
    line = re.sub(r"^.*?error: ", "", line)
    line = re.sub(r"<.*>|\[.*\]|\b0x\w+|(?<![\w.])-?\d+|\b(i|b?f)\d\w*|\d+x\w+", "_", line)
    return line.split(". ")[0].rstrip(" .")[:160]
