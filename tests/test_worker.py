"""The worker that forks the jobs keeps them apart, measures them, and may itself be lost."""

import csv

import pytest
from command import edit, published, regretlab, with_statement

slow = pytest.mark.slow


def test_a_benchmark_measures_its_own_job(finished):
    def benchmark(name):
        with (finished / "results/store/benchmarks" / name).open() as file:
            [row] = csv.DictReader(file, delimiter="\t")
        return {column: float(row[column]) for column in ("s", "cpu_time", "max_rss")}

    figure, tables = benchmark("draw/ball.tsv"), benchmark("tabulate.tsv")
    assert 0 < figure["cpu_time"] != tables["cpu_time"]
    assert 20 < figure["max_rss"] < 2000


@slow
def test_a_job_starts_clean_and_can_import_what_drawing_went_without(study):
    statement = (
        "import scipy.stats; assert not sys.flags.hash_randomization;"
        " assert vars(time).setdefault('job', os.getpid()) == os.getpid()"
    )
    with_statement(study, statement, in_job=True)
    edit(study / "config.yaml", "claims: [linear-bound]", "claims: [linear-bound]\n  twin: *twin")
    edit(study / "config.yaml", "  sphere:\n", "  sphere: &twin\n")
    regretlab(study, "run", "--cores", "1")


@slow
def test_a_worker_that_is_killed_is_replaced(study, finished, tmp_path):
    worker = "psutil.Process().parent().parent()"
    flag = tmp_path / "killed"
    kill = f"(open({str(flag)!r}, 'w'), {worker}.kill())"
    with_statement(study, f"import psutil; os.path.exists({str(flag)!r}) or {kill}", in_job=True)
    regretlab(study, "run", "--cores", "1")
    assert flag.exists() and published(study) == published(finished)


@slow
def test_a_snakemake_that_is_killed_in_its_own_process_fails_the_run(study, finished):
    planner = "psutil.Process().parent().parent().parent()"
    is_snakemake = "'regretlab.pipeline.serving' not in one.cmdline()"
    statement = f"import psutil; [one.kill() for one in {planner}.children() if {is_snakemake}]"
    with_statement(study, f"{statement}; time.sleep(60)", in_job=True)
    assert "Snakemake was killed" in regretlab(study, "run", "--cores", "2", status=3).stderr
    assert published(study) == published(finished)
