"""The examples of docs/python.md, in their order."""

import re

from graphs import EXAMPLES


def test_the_examples_run(monkeypatch, capsys):
    monkeypatch.chdir(EXAMPLES.parent)
    page = (EXAMPLES.parent / "docs/python.md").read_text()
    names = {}
    for block in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        # That one changes what later tests would import. test_compat.py runs it in a child.
        if "compat.install()" not in block:
            exec(block, names)
    assert names["scores"].tolist() == [0, 43, 32, 32]
    assert names["proof"].verdict == "proven"
    assert "CONV2D" in capsys.readouterr().out
