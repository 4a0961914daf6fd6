"""Snakemake's own flags work, from plain `snakemake` and after `regretlab run --`."""

import json
import re
import shutil
import subprocess
import sys

import pytest
from command import edit, published, regretlab, stored, write_study
from test_docs import blocks

from regretlab.core.sources import shipped
from regretlab.pipeline.overrides import read_with_overrides

slow = pytest.mark.slow


def plain(folder, *flags, status=0):
    words = [sys.executable, "-m", "snakemake", "--snakefile", shipped() / "Snakefile", *flags]
    done = subprocess.run(words, cwd=folder, capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def after_dashes(folder, *flags, status=0):
    done = regretlab(folder, "run", "--", *flags, status=status)
    return done.stdout + done.stderr


both_ways = pytest.mark.parametrize("snakemake", [plain, after_dashes])


def made_by(snakemake, folder, *flags):
    """The stage of each result that was stored anew."""
    before = stored(folder)
    snakemake(folder, *flags)
    return sorted(path.parts[0] for path, _ in stored(folder) - before)


def snapshot(folder):
    paths = (path for path in folder.rglob("*") if ".snakemake" not in path.parts)
    return {path: path.stat().st_mtime_ns for path in paths}


def edges(mermaid):
    names = dict(re.findall(r"(\w+)\[(\w+)\]", mermaid))
    return {(names.get(a, a), names.get(b, b)) for a, b in re.findall(r"(\w+) --> (\w+)", mermaid)}


def test_the_docs_show_the_real_rule_graph(tmp_path):
    folder = write_study(tmp_path)
    (folder / "notes.ipynb").write_text("{}")
    edit(folder / "config.yaml", "experiments:", "notebooks: [notes.ipynb]\nexperiments:")
    search = "learner: explore-exploit, loss: any, dimension: 2, horizon: 100, claims: theorem-2"
    edit(folder / "config.yaml", "experiments:", f"experiments:\n  worst: {{{search}}}")
    real = edges(after_dashes(folder, "--rulegraph", "mermaid-js"))
    assert ("simulate", "judge") in real
    assert edges((shipped() / "docs/architecture.md").read_text(encoding="utf-8")) == real
    assert {path.name for path in folder.iterdir()} == {"config.yaml", "mine.py", "notes.ipynb"}


def test_overrides_are_typed_and_leave_an_aliased_experiment_alone(tmp_path):
    cell = "{learner: one-point, loss: linear, dimension: 2, horizon: 100}"
    (tmp_path / "a.yaml").write_text(f"seed: 1\nexperiments: {{a: &one {cell}, b: *one}}")
    (tmp_path / "b.yaml").write_text("seed: 2\ntitle: Later")
    overrides = {"seed": 7, "experiments": {"a": {"horizon": "1e3"}}}
    study = read_with_overrides([tmp_path / "a.yaml", tmp_path / "b.yaml"], overrides)
    assert (study.model.seed, study.model.title) == (7, "Later")
    assert [one.entries[0].cell.horizon for one in study.experiments.values()] == [1000, 100]


@slow
@both_ways
def test_a_dry_run_names_the_outdated_work_and_writes_nothing(study, snakemake):
    assert "Nothing to be done" in snakemake(study, "-n")
    edit(study / "mine.py", "5 * s.T", "6 * s.T")
    before = snapshot(study)
    jobs = set(re.findall(r"wildcards: (.*)", snakemake(study, "-n")))
    assert jobs == {"experiment=sphere", "figure=sphere"}
    assert snapshot(study) == before
    summary = snakemake(study, "--summary")
    assert re.search(r"figures/sphere.pdf\t.*update pending", summary)
    assert re.search(r"figures/ball.pdf\t.*no update", summary)


@slow
@both_ways
def test_a_figure_builds_only_what_it_needs(tmp_path, finished, snakemake):
    folder = write_study(tmp_path)
    made = made_by(snakemake, folder, "figures/ball.pdf")
    assert made == ["draw", "judge", "simulate", "simulate"]
    assert published(folder) == {
        path: content for path, content in published(finished).items() if path.stem == "ball"
    }
    assert (folder / "results/store/benchmarks/simulate/ball.1.tsv").exists()


@slow
@both_ways
def test_forcing_redoes_the_work_and_keeps_an_edited_file(study, finished, snakemake):
    (study / "figures/ball.csv").write_text("edited")
    assert made_by(snakemake, study, "-R", "draw") == ["draw", "draw", "report"]
    assert [file.read_text() for file in study.glob("results/replaced/*/*/*")] == ["edited"]
    made = made_by(snakemake, study, "-pF", "figures/ball.pdf")
    assert made == ["draw", "judge", "simulate", "simulate"]
    assert published(study) == published(finished)


@slow
@both_ways
def test_config_sets_the_seed_and_report_shows_the_figures(study, finished, snakemake):
    snakemake(study, "--config", "seed=7")
    assert json.loads((study / "results/provenance.json").read_text())["seed"] == 7
    assert published(study) != published(finished)
    snakemake(study, "--config", "seed=7", "--report", "workflow.zip")
    assert b"ball.png" in (study / "workflow.zip").read_bytes()
    assert "seed" in snakemake(study, "--config", "seed=many", status=2)


@slow
def test_a_lost_figure_returns_while_another_target_is_drawn(study, finished):
    (study / "figures/ball.pdf").unlink()
    edit(study / "mine.py", "5 * s.T", "6 * s.T")
    plain(study, "figures/ball.pdf", "figures/sphere.pdf")
    assert (study / "figures/ball.pdf").read_bytes() == (finished / "figures/ball.pdf").read_bytes()


def write_own_rule(folder):
    [snakefile] = (code for language, _, code in blocks("workflow.md") if language == "python")
    (folder / "Snakefile").write_text(snakefile.replace("cooling", "ball"))


@slow
def test_a_rule_of_your_own_runs_while_the_report_is_outdated(study, finished):
    write_own_rule(study)
    edit(study / "mine.py", "5 * s.T", "6 * s.T")
    after_dashes(study, "--snakefile", "Snakefile", "paper/regret.pdf")
    assert (study / "paper/regret.pdf").read_bytes() == (finished / "figures/ball.pdf").read_bytes()


@slow
def test_a_rule_of_your_own_is_planned_without_the_profile(tmp_path, finished):
    """Snakemake's default triggers rerun a job whose simulations first shared a batch."""
    folder = shutil.copytree(finished, tmp_path / "with its notes")
    write_own_rule(folder)
    edit(folder / "Snakefile", "figures/ball.pdf", "results/regret.csv")
    said = plain(folder, "--snakefile", "Snakefile", "--dry-run", "paper/regret.pdf")
    assert "Set of input files has changed" in said and "rule for_the_paper" in said


@slow
def test_an_outdated_file_is_replaced_although_its_sibling_is_lost(study, finished):
    (study / "figures/ball.pdf").unlink()
    (study / "figures/ball.csv").write_text("outdated")
    plain(study, "figures/ball.csv")
    assert published(study) == published(finished)


@slow
def test_a_late_failure_publishes_no_figure(study, finished):
    edit(study / "config.yaml", "replicates: 4", "replicates: 5")
    edit(study / "mine.py", "return 5 *", "return 1 / (s.T - 10**6) + 5 *")
    after_dashes(study, "--keep-going", status=2)
    assert len(list(study.glob("results/store/draw/*"))) == 3
    assert published(study) == published(finished)


@slow
@pytest.mark.parametrize("snakemake", [plain, after_dashes])
def test_the_workflow_has_no_lint(tmp_path, snakemake):
    said = snakemake(write_study(tmp_path), "--lint")
    assert not (tmp_path / "results").exists()
    assert "in a good condition" in said


@slow
@pytest.mark.parametrize("limit", [[], ["--max-jobs-per-timespan", "50/1s"]])
def test_only_a_rate_limit_that_was_asked_for_holds_on_one_machine(study, limit):
    (study / "Snakefile").write_text(
        f"include: {str(shipped() / 'Snakefile')!r}\n"
        "rule mine:\n    input: 'figures/ball.pdf'\n"
        "    run: print('is limited:', bool(workflow.scheduler.job_rate_limiter))\n"
    )
    said = after_dashes(study, *limit, "--snakefile", "Snakefile", "mine")
    assert f"is limited: {bool(limit)}" in said
