# An experiment with `any` or `between` has these two rules in place of `simulate`.


# Looks for the instance on which a claim does worst. An experiment has one search for each claim
# and each combination of its swept keys, numbered from 1.
rule search:
    output:
        "results/store/staged/search/{experiment}.{search}.json",
    log:
        "results/store/logs/search/{experiment}.{search}.log",
    priority: study.priority("search")
    resources:
        mem_mb=study.megabytes("search"),
        runtime=study.minutes("search"),
    run:
        run_job(rule, output[0], log[0])


# Plays that instance on fresh seeds at the real horizon. Long games are split into batches.
rule confirm:
    input:
        study.inputs("confirm"),
    output:
        "results/store/staged/confirm/{experiment}.{search}.{batch}.txt",
    log:
        "results/store/logs/confirm/{experiment}.{search}.{batch}.log",
    priority: study.priority("confirm")
    resources:
        mem_mb=study.megabytes("confirm"),
        runtime=study.minutes("confirm"),
    run:
        run_job(rule, output[0], log[0])
