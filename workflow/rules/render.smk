# These rules put all of their files in the store, and stage the main one.


rule draw:
    input:
        study.inputs("draw"),
    output:
        "results/store/staged/draw/{figure}.pdf",
    log:
        "results/store/logs/draw/{figure}.log",
    resources:
        mem_mb=study.megabytes("draw"),
        runtime=study.minutes("draw"),
    run:
        run_job(rule, output[0], log[0])


rule tabulate:
    input:
        study.inputs("tabulate"),
    output:
        "results/store/staged/verdicts.csv",
    log:
        "results/store/logs/tabulate.log",
    resources:
        mem_mb=study.megabytes("tabulate"),
        runtime=study.minutes("tabulate"),
    run:
        run_job(rule, output[0], log[0])


rule report:
    input:
        study.inputs("report"),
    output:
        "results/store/staged/report.html",
    log:
        "results/store/logs/report.log",
    resources:
        mem_mb=study.megabytes("report"),
        runtime=study.minutes("report"),
    run:
        run_job(rule, output[0], log[0])


rule notebook:
    input:
        study.inputs("notebook"),
    output:
        "results/store/staged/notebook/{notebook}.html",
    log:
        "results/store/logs/notebook/{notebook}.log",
    priority: study.priority("notebook")
    resources:
        mem_mb=study.megabytes("notebook"),
        runtime=study.minutes("notebook"),
    run:
        run_job(rule, output[0], log[0])
