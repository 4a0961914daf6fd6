"""Plans the work that a study still needs, runs it under Snakemake, and publishes the results.

Start with `launch`, and then `plan` and `tasks`.

    planning          launch, overrides, plan, search_plan, batches, keys, code, preview
    Snakemake         graph, dag, session, scheduler, head_start, progress
    a job             tasks, search_tasks, job, worker, serving, warming, supervisor, workspace,
                      benchmark, logs, failures, pickling
    the store         store, files, usage, cleaning, caches
    the end of a run  gate, publish, provenance
"""
