"""What pip has installed."""

import importlib.metadata
import subprocess
from pathlib import Path

import numpy as np
from graphs import EXAMPLES

import tosaref


def output_of(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()


def test_the_programs_run(tmp_path):
    assert output_of("tosaref", "--version") == f"tosaref {tosaref.__version__}"
    assert importlib.metadata.version("tosaref") == tosaref.__version__
    model, verifier, infer_shapes = output_of("tosaref", "where").splitlines()
    assert "infer-shapes" in output_of(infer_shapes, "--help")
    assert output_of("tosaref", "where", "tosa_verify") == verifier
    assert "--imp_result_file" in output_of(verifier, "--help")
    output_of(model, "--test_desc", EXAMPLES / "edges" / "desc.json", "--output_dir", tmp_path)
    assert np.load(tmp_path / "output.npy").tolist() == [0, 43, 32, 32]


def test_it_has_the_licence_of_each_library():
    notice = (EXAMPLES.parent / "NOTICE").read_text()
    named = [line for line in notice.splitlines() if "https://" in line]
    files = importlib.metadata.files("tosaref")
    folders = {each.parent.name for each in files if each.parent.parent.name == "licenses"}
    assert len(folders) == len(named)
    assert all(name in notice or name == "nlohmann_json" for name in folders)


def test_it_is_small_and_keeps_to_its_own_names():
    files = [each for each in importlib.metadata.files("tosaref") if each.suffix != ".pyc"]
    assert sum(Path(each.locate()).stat().st_size for each in files) < 20_000_000
    names = {each.name if each.parts[0] == ".." else each.parts[0] for each in files}
    assert all(name.lstrip("_").startswith("tosaref") for name in names)
    assert {"py.typed", "_core.pyi"} <= {each.name for each in files}
