# Plays the replicates that the store lacks. Short settings share a batch, which is named after
# its first experiment. The output lists where in the store the runs are.
rule simulate:
    output:
        "results/store/staged/simulate/{experiment}.{batch}.txt",
    log:
        "results/store/logs/simulate/{experiment}.{batch}.log",
    priority: study.priority("simulate")
    resources:
        mem_mb=study.megabytes("simulate"),
        runtime=study.minutes("simulate"),
    run:
        run_job(rule, output[0], log[0])


# Checks each of an experiment's claims in each of its settings.
rule judge:
    input:
        study.inputs("judge"),
    output:
        "results/store/staged/judge/{experiment}.json",
    log:
        "results/store/logs/judge/{experiment}.log",
    resources:
        mem_mb=study.megabytes("judge"),
        runtime=study.minutes("judge"),
    run:
        run_job(rule, output[0], log[0])
