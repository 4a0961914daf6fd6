"""Packs simulations into jobs. Most are far quicker than starting a job and loading a kernel."""

from regretlab.pipeline.plan import job_seconds
from regretlab.pipeline.tasks import Task

_COMPILE_SECONDS = 1.5
_MOST_KERNELS = 4
"""In one job. They share some of the compiler's work, but cannot use more than one core."""


def batches(tasks: list[Task]) -> list[tuple[list[Task], float]]:
    """Each job's tasks with their estimated seconds. Only simulations share a job."""
    simulations = [task for task in tasks if task.stage == "simulate"]
    limit = job_seconds(sum(task.seconds for task in simulations))
    packed: list[tuple[list[Task], float]] = []
    batch: list[Task] = []
    kernels: set[str] = set()
    seconds = 0.0
    for task in sorted(simulations, key=lambda task: task.kernel):
        is_full = seconds + task.seconds > limit or len(kernels | {task.kernel}) > _MOST_KERNELS
        if batch and is_full:
            packed.append((batch, seconds + _COMPILE_SECONDS * len(kernels)))
            batch, kernels, seconds = [], set(), 0.0
        batch.append(task)
        kernels.add(task.kernel)
        seconds += task.seconds
    if batch:
        packed.append((batch, seconds + _COMPILE_SECONDS * len(kernels)))
    return packed + [([task], task.seconds) for task in tasks if task.stage != "simulate"]
