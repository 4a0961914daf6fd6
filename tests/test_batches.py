"""Simulations are packed into jobs that are neither tiny nor long, and none is lost."""

from pathlib import Path

from regretlab.pipeline import tasks
from regretlab.pipeline.batches import batches
from regretlab.pipeline.dag import Job


def simulations(*kernels_and_seconds):
    return [
        tasks.Task(tasks.simulate, (), Path(str(number)), (), "", seconds, kernel=kernel)
        for number, (kernel, seconds) in enumerate(kernels_and_seconds)
    ]


def kernels_of_jobs(given):
    packed = [batch for batch, _ in batches(given)]
    assert sorted(task.output for batch in packed for task in batch) == sorted(
        task.output for task in given
    )
    return ["".join(task.kernel for task in batch) for batch in packed]


def test_quick_settings_share_a_job_with_those_of_their_kernel():
    given = simulations(*((kernel, 0.01) for kernel in "abcdefabcdef"))
    assert kernels_of_jobs(given) == ["aabbccdd", "eeff"]


def test_a_long_setting_gets_a_job_of_its_own():
    given = simulations(("a", 0.1), ("b", 50.0), ("c", 0.1), ("c", 0.1))
    assert kernels_of_jobs(given) == ["a", "b", "cc"]


def test_a_job_waits_for_its_kernel_but_still_goes_before_far_shorter_ones():
    first, twin = Job("simulate", seconds=24), Job("simulate", seconds=24, shares_a_kernel=True)
    other, short = Job("simulate", seconds=20), Job("simulate", seconds=7)
    assert first.priority > other.priority > twin.priority > short.priority
