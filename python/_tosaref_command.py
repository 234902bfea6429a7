"""Starts the tosaref program. It is outside the package, so that it need not wait for numpy."""

import os
import signal
import sys


def main() -> None:
    program = os.path.join(os.path.dirname(__file__), "tosaref", "bin", "tosaref")
    # Python ignores this signal, and the program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.environ.setdefault("TOSAREF_PYTHON", sys.executable)  # the one that has the adapters
    os.execv(program, [program, *sys.argv[1:]])
