"""The docs' code runs, and their lists are complete."""

import io
import os
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import yaml

import regretlab as rl
from regretlab.core.sources import shipped
from regretlab.results.figure_kinds import kinds
from regretlab.study import models
from regretlab.study.registry import Registry

DOCS = shipped() / "docs"


def page(name):
    return (DOCS / name).read_text(encoding="utf-8")


def blocks(name):
    return re.findall(r"^```(\w+) ?(\S*)\n(.*?)^```", page(name), re.MULTILINE | re.DOTALL)


def follow(name, folder):
    """Does what a page says, and returns what each command printed."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    outputs = []
    for language, tag, code in blocks(name):
        if language == "sh" or not tag:
            shell = ["bash", "-ec"] if language == "sh" else [sys.executable, "-c"]
            options = {"cwd": folder, "env": os.environ | {"PATH": path}, "text": True}
            done = subprocess.run([*shell, code], capture_output=True, **options)
            assert done.returncode == int(tag.removeprefix("exit=") or 0), done.stdout + done.stderr
            folder = folder / "study" if "cd study" in code else folder
            outputs.append(done.stdout)
        elif ":" in tag:
            file = folder / tag.partition(":")[0]
            file.write_text(re.sub(r" +claims:.*\n", code, file.read_text()))
        else:
            with (folder / tag.lstrip("+")).open("a") as file:
                file.write(code)
    return outputs


@pytest.mark.slow
def test_the_tutorial_works_in_an_empty_folder(tmp_path):
    outputs, folder = follow("tutorial.md", tmp_path), tmp_path / "study"
    assert "root-t-with-gamma is broken at T = 1e6" in outputs[4]
    assert "root-t was expected to be `holds`, but is `violated` (d=10" in outputs[2]
    assert "cooling/root-t-with-gamma/bound" in (folder / "results/paper/macros.tex").read_text()
    assert (folder / "closer.png").exists()


@pytest.mark.slow
def test_the_page_on_searching_works(tmp_path):
    searched, _, in_python = follow("search.md", tmp_path)
    assert "nearly-root-t is broken" in searched and "nearly-root-t is broken" in in_python
    found, again = (rl.load(folder).verdicts for folder in (tmp_path, tmp_path / "again"))
    assert list(found.statistic) == list(again.statistic) and (tmp_path / "worst.png").exists()


@pytest.mark.slow
def test_the_reference_pages_examples_work(tmp_path):
    file = tmp_path / "examples.py"
    file.write_text("\n".join(code for _, _, code in blocks("plugins.md")), encoding="utf-8")

    @rl.sphere.check(kind="expectation")
    def mostly_exploring(s, runs):
        return rl.evidence.in_expectation(runs["exploring"] / runs["regret"], 0.5, at_least=True)

    @rl.sphere.rate
    def grows_like(settings, runs):
        return rl.evidence.rate([s.T for s in settings], [run["regret"] for run in runs], 2 / 3)

    shared = {"plugins": [file], "dimension": 2, "horizon": [1e5, 1e7]}
    sphere = {"learner": "explore-exploit", "loss": "odd-power", "targets": ["fixed", "seasons"]}
    found = rl.simulate(**shared, **sphere, claims=[mostly_exploring, grows_like])
    verdicts = found.verdicts.groupby(found.verdicts.cell.str.startswith("fixed")).verdict.agg(set)
    assert verdicts.to_dict() == {True: {"holds"}, False: {"inconclusive"}}  # a wide bracket
    losses = ["back-and-forth", {"name": "bowl", "centre": 0.9}]
    found = rl.simulate(**shared, learner="centred", loss=losses, claims=["my-bound"])
    assert found.passed, found
    exec(blocks("api.md")[0][2], {})


@pytest.mark.slow
def test_every_shape_of_theorem_holds(tmp_path):
    *examples, config = (code for _, _, code in blocks("bounds.md"))
    file = tmp_path / "theorems.py"
    file.write_text("\n".join(examples), encoding="utf-8")
    for keys in yaml.safe_load(config)["experiments"].values():
        found = rl.simulate(plugins=[file], **keys)
        assert set(found.verdicts.verdict) == {"holds"}, found
    assert found.rates.growth.tolist() == ["logarithmic"]


def test_every_name_and_key_is_documented():
    for part in Registry().definitions:
        if part.kind not in ("fault", "monitor"):
            assert f"`{part.name}`" in page(
                "claims.md" if part.kind == "claim" else "config.md"
            ) or f"name: {part.name}" in page("config.md")
        if part.traits.get("status") == "proved here":
            assert re.search(rf"^### .*{part.name}", page("proofs.md"), re.MULTILINE)
    for model in (models.ConfigModel, models.ExperimentModel):
        assert all(f"`{key}`" in page("config.md") for key in model.known_keys())
    for key in (*models.FigureModel.known_keys(), *models.Style.known_keys(), *kinds()):
        assert f"`{key}`" in page("figures.md")


def test_links_lead_to_files_and_headings():
    for file in [shipped() / "README.md", *DOCS.glob("*.md")]:
        text = file.read_text(encoding="utf-8")
        for path, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", text):
            target = file.parent / (path or file.name)
            assert target.exists(), f"{file.name}: {path}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
                assert anchor in [re.sub(r"\W+", "-", one.lower()) for one in headings], anchor


def test_results_stored_in_format_1_still_open():
    results = rl.load(Path(__file__).parent / "data" / "format-1")
    assert results.passed and len(results.regret) == 24 and results.draw().lines
    assert results.settings("ball")["horizon"] == 10**5


@pytest.mark.parametrize("table", ["verdicts", "searches", "regret"])
def test_results_of_release_0_2_give_the_tables_that_it_wrote(table):
    folder = Path(__file__).parent / "data" / "format-1" / "0.2.0"
    written, now = pd.read_csv(folder / f"{table}.csv"), getattr(rl.load(folder), table)
    now = pd.read_csv(io.StringIO(now[written.columns].to_csv(index=False)))
    pd.testing.assert_frame_equal(now, written)


def test_results_of_release_0_2_can_be_drawn():
    results = rl.load(Path(__file__).parent / "data" / "format-1" / "0.2.0")
    assert results.passed and all(results.draw(name).lines for name in ("main", "worst"))
