"""prove and stats, and their pages in a browser."""

import json
import subprocess
from html.parser import HTMLParser

import numpy as np
import pytest
from graphs import ACCUMULATOR, ADD, EDGES, graph, node, one, region, tensor

import tosaref

HOSTILE_NAME = "</script><img src=x onerror=document.title='run'>"
SUM = graph(
    region(
        "main",
        ["x"],
        [HOSTILE_NAME],
        [tensor("x", "int32", [3]), tensor(HOSTILE_NAME, "int32", [1])],
        [node("REDUCE_SUM", ["x"], [HOSTILE_NAME], "ReduceSumAttribute", axis=0)],
    )
)


def test_a_counterexample_breaks_the_model(tmp_path):
    model = tosaref.Model(ADD)
    proof = model.prove(output_dir=tmp_path / "d")
    assert not proof
    assert proof.verdict == "counterexample"
    with pytest.raises(tosaref.UnpredictableError):
        model.run(dict(proof.counterexample))
    assert (tmp_path / "d" / "desc.json").exists()

    assert model.prove({"a": (0, 2**30), "b": (-5, 2**30 - 1)})
    assert model.prove({"a": (0, 2**30), "b": (0, 2**30)}, seconds=0).verdict == "undecided"
    with pytest.raises(tosaref.NotRunError, match="'c' is no input"):
        model.prove({"c": (0, 1)})


def test_an_unpredictable_sample_is_the_counterexample():
    model = tosaref.Model(SUM)
    samples = np.int32([[1, 2, 3], [2**30, 2**30, 7]])
    proof = model.prove(data=samples, seconds=0)
    assert np.array_equal(proof.counterexample[0].ravel(), samples[1])
    assert "outside these ranges" in str(model.prove({"x": (0, 9)}, data=samples))


def test_variables_grow_from_run_to_run():
    assert tosaref.Model(ACCUMULATOR).prove({"x": (0, 0)})
    proof = tosaref.Model(ACCUMULATOR).prove({"x": (2**20, 2**20)}, seconds=120)
    assert proof.json["counterexample"]["runs"] == 2**10


def test_zero_variables_holds_for_the_data_too():
    tensors = [tensor(name, "int32", [1]) for name in "xy"]
    tensors.append(tensor("state", "int32", [1], variable=True))
    adder = graph(region("main", ["x"], ["y"], tensors, [node("ADD", ["x", "state"], ["y"])]))
    assert tosaref.Model(adder).prove(zero_variables=True, data=np.int32([[1], [2]]))


def test_widths_are_proven_and_reached():
    samples = np.int32([[100, 100, -200], [-1, 0, 0]])
    proof = tosaref.Model(SUM).prove({"x": (-1000, 1000)}, data=samples, accumulator_bits=13)
    assert proof
    assert (proof.layers[0]["bits"], proof.layers[0]["reached_bits"]) == (13, 9)
    assert "13 bits" in str(proof)


def test_stats_agree_with_numpy():
    model = tosaref.Model(EDGES)
    (picture,) = model.inputs
    samples = np.random.default_rng(1).integers(-128, 128, (5, *picture.shape), dtype=np.int8)
    stats = model.stats(samples)
    values = model.run_batch(samples, outputs=[layer["tensor"] for layer in stats.layers])
    for layer in stats.layers:
        found, bins = values[layer["tensor"]], layer["histogram"]
        edges = bins["least"] + bins["bin_width"] * np.arange(65)
        assert bins["counts"] == np.histogram(found, edges)[0].tolist()
        assert (layer["range"]["least"], layer["range"]["most"]) == (found.min(), found.max())


def test_noise_agrees_with_numpy():
    narrow, wide = (tosaref.Model(one("EXP", kind, [500])) for kind in ("fp16", "fp32"))
    samples = np.random.default_rng(2).normal(size=(3, 500)).astype(np.float16)
    exact = np.exp(samples.astype(np.float64))
    decibels = 10 * np.log10(np.sum(exact**2) / np.sum((exact.astype(np.float16) - exact) ** 2))
    (layer,) = narrow.stats(samples, against=wide).layers
    assert layer["snr_db"] == pytest.approx(decibels, abs=0.02)
    assert layer["paired_by"] == "name"


def test_a_failing_sample_is_named():
    with pytest.raises(tosaref.UnpredictableError) as caught:
        tosaref.Model(SUM).stats(np.int32([[1, 2, 3], [2**30, 2**30, 0]]))
    assert caught.value.sample == 1


class Rendered(HTMLParser):
    """A page's elements, once Chromium has run its scripts."""

    def __init__(self, path):
        super().__init__()
        self.tags, self.texts = [], []
        flags = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"]
        flags += ["--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={path.parent}/profile"]
        command = ["chromium", *flags, "--dump-dom", path.as_uri()]
        self.feed(subprocess.run(command, capture_output=True, text=True, check=True).stdout)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)

    def handle_data(self, data):
        if self.lasttag != "script":
            self.texts.append(data)


def test_the_pages_show_in_a_browser(tmp_path):
    model = tosaref.Model(SUM)
    for analysis, plots in ((model.prove(), 2), (model.stats(np.int32([[1, 2, 3]])), 2)):
        analysis.save_html(tmp_path / "page.html")
        page = Rendered(tmp_path / "page.html")
        assert str(analysis).splitlines()[-1] in page.texts
        assert HOSTILE_NAME in page.texts
        assert "img" not in page.tags
        assert page.tags.count("h2") == plots + 1
        assert page.tags.count("rect") > plots

        analysis.save_overlay(tmp_path / "overlay.json")
        assert list(json.loads((tmp_path / "overlay.json").read_text())["main"]["results"]) == [
            "main/op0"
        ]


def test_the_other_pages_share_the_frame(tmp_path):
    test = EDGES.parent / "desc.json"
    for command in (
        ["tosa_reference_model", "--test_desc", test, "--dump_dir", "dump", "--output_dir", "out"],
        ["diff", test, "dump", "--html", "diff.html"],
        ["conform", test.parent, "--report_dir", "report"],
    ):
        subprocess.run(["tosaref", *command], cwd=tmp_path, check=True, capture_output=True)
    assert "No divergence" in Rendered(tmp_path / "diff.html").texts
    assert any("1 passed" in text for text in Rendered(tmp_path / "report/report.html").texts)
