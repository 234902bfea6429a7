"""Answers tosaref's requests: a line of JSON each way, over the socket that is standard input."""

import importlib
import inspect
import json
import os
import runpy
import shlex
import shutil
import signal
import socket
import sys
import traceback
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ._outcomes import Ending, gist_of
from ._target import Target
from ._test import Test


def adapter_named(name: str) -> type[Target]:
    if name.endswith(".py"):
        sys.path.insert(0, str(Path(name).resolve().parent))
        module = "tosaref_adapter"
        members = runpy.run_path(name, run_name=module)
    else:
        module = f"{__package__}.{name}"
        members = vars(importlib.import_module(module))
    found = [
        each
        for each in members.values()
        if inspect.isclass(each) and issubclass(each, Target) and each.__module__ == module
    ]
    if len(found) != 1:
        sys.exit(f"{name} defines {len(found)} subclasses of Target, and should define one")
    return found[0]


def require_tools(adapter: type[Target]) -> None:
    for tool, remedy in adapter.tools.items():
        if not shutil.which(tool):
            sys.exit(f"{tool} is not on the PATH. To install it: {remedy}")


def outcome_of(target: Target, test: Test) -> dict[str, str]:
    try:
        target.run(test)
    except Ending as ending:
        # The draft changes, so a tool that refuses a valid graph of it only knows an earlier one.
        is_refusal = ending.outcome in ("refused", "compiler_error")
        is_newer = is_refusal and test.version != "1.0" and not test.info["diagnostics"]
        outcome = "unsupported" if is_newer else ending.outcome
        return {"outcome": outcome, "output": ending.output[:1500], "gist": gist_of(ending.output)}
    return {"outcome": "ran"}


def answer(target: Target, request: Mapping[str, Any], tosaref: str) -> dict[str, Any]:
    try:
        test = Test(request, tosaref, target.lacks)
        if "evidence" in request:
            commands, text = target._lit_test(test, request["evidence"])
            return {"commands": commands, "text": text}
        return outcome_of(target, test)
    except Exception:
        return {"outcome": "adapter_fault", "output": traceback.format_exc()[-1500:]}


def main(tosaref: str, name: str, flags: str) -> None:
    channel = socket.socket(fileno=os.dup(0)).makefile("rw", encoding="utf-8")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    # pip puts the tools beside Python, also in an environment that is not activated.
    os.environ["PATH"] += os.pathsep + str(Path(sys.executable).parent)
    # To name the functions on a crashed compiler's stack takes it many seconds.
    os.environ.setdefault("LLVM_DISABLE_SYMBOLIZATION", "1")

    adapter = adapter_named(name)
    require_tools(adapter)
    target = adapter(shlex.split(flags))
    try:
        versions = {str(tool): str(version) for tool, version in target.versions().items()}
        print(json.dumps({"versions": versions}), file=channel, flush=True)
        for line in channel:
            print(json.dumps(answer(target, json.loads(line), tosaref)), file=channel, flush=True)
    finally:
        target.close()
