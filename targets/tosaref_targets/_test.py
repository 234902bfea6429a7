"""One test, as an adapter sees it."""

import json
import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Mapping
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Any

from ._outcomes import Ending, Stage, Unsupported, fatal_signal
from ._tensors import Tensor


class Test:
    """Commands run in `folder`, which is kept if the test fails, with repeat.sh to repeat them."""

    def __init__(self, request: Mapping[str, Any], tosaref: str, lacks: str | None) -> None:
        self.descriptor = Path(request["descriptor"])
        self.output_dir = Path(request["output_dir"])
        self.folder = Path(request["folder"])
        self.version: str = request["version"]
        self.profiles: list[str] = request["profiles"]
        self.extensions: list[str] = request["extensions"]
        self.level: str = request["level"]
        self._tosaref = tosaref
        self._lacks = lacks
        self._files = json.loads(self.descriptor.read_bytes())
        self._graph = self.descriptor.parent / self._files["tosa_file"]
        self.folder.mkdir(parents=True, exist_ok=True)
        self._script = self.folder / "repeat.sh"
        self._script.write_text('#!/bin/sh\nset -e\ncd "$(dirname "$0")"\n')
        self._script.chmod(0o755)

    def _ask(self, *words: str | Path) -> subprocess.CompletedProcess[bytes]:
        return subprocess.run([self._tosaref, *words], capture_output=True, check=False)

    @cached_property
    def info(self) -> Any:
        """What `tosaref info --json` says of the graph."""
        return json.loads(self._ask("info", "--json", self._graph).stdout)

    def _tensors(self, key: str, prefix: str, folder: Path) -> list[Tensor]:
        files = dict(zip(self._files[f"{prefix}_name"], self._files[f"{prefix}_file"], strict=True))
        return [
            Tensor(each["type"], tuple(each["shape"] or ()), folder / files[each["name"]])
            for each in self.info[key]
        ]

    @cached_property
    def inputs(self) -> list[Tensor]:
        return self._tensors("inputs", "ifm", self.descriptor.parent)

    @cached_property
    def outputs(self) -> list[Tensor]:
        return self._tensors("outputs", "ofm", self.output_dir)

    def write_graph(self, name: str, syntax: str | None = None) -> Path:
        """Writes the graph into the folder, in the form that the name's suffix says."""
        path = self.folder / name
        outcome = self._ask("convert", self._graph, path, *(["--mlir", syntax] if syntax else []))
        complaint = outcome.stderr.decode(errors="replace")
        if complaint.startswith("not run: mlir.expressible"):
            raise Unsupported(complaint)
        if outcome.returncode != 0:
            raise RuntimeError(complaint)
        return path

    def _as_kept(self, word: str) -> str:
        """The test's own folders go away, so the script uses copies."""
        word = word.replace(str(self.folder), ".")
        if str(self.output_dir) in word:
            (self.folder / "output").mkdir(exist_ok=True)
            word = word.replace(str(self.output_dir), "output")
        if str(self.descriptor.parent) in word:
            shutil.copytree(self.descriptor.parent, self.folder / "test", dirs_exist_ok=True)
            word = word.replace(str(self.descriptor.parent), "test")
        return word

    def call(
        self,
        stage: Stage,
        *words: str | Path,
        stdin: str | None = None,
        stdout: str | None = None,
        env: Mapping[str, str] | None = None,
    ) -> str:
        """Returns what a tool prints, or ends the test. `stdin` and `stdout` name files."""
        failure, crash = stage.value
        line = [f"{name}={shlex.quote(value)}" for name, value in (env or {}).items()]
        line.append(shlex.join(self._as_kept(str(word)) for word in words))
        line += [sign + shlex.quote(name) for sign, name in (("<", stdin), (">", stdout)) if name]
        with self._script.open("a", encoding="utf-8") as script:
            print(*line, file=script)

        with ExitStack() as files:
            outcome = subprocess.run(
                words,
                cwd=self.folder,
                env={**os.environ, **(env or {})},
                stdin=files.enter_context((self.folder / stdin).open("rb")) if stdin else None,
                stdout=files.enter_context((self.folder / stdout).open("wb"))
                if stdout
                else subprocess.PIPE,
                stderr=subprocess.PIPE,
                check=False,
            )
        output = (outcome.stderr + (outcome.stdout or b"")).decode(errors="replace")
        if outcome.returncode == 0:
            return output
        if signal := fatal_signal(outcome.returncode):
            raise Ending(crash, f"{Path(words[0]).name} ended with {signal.name}\n{output}")
        if self._lacks and re.search(self._lacks, output):
            raise Unsupported(output)
        raise Ending(failure, output or f"{words[0]} exited with {outcome.returncode}")
