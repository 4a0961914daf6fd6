# The whole pipeline: config -> simulate -> judge -> tabulate, draw -> report, notebooks.
# Run `snakemake`, or `snakemake --configfile other.yaml --directory elsewhere`.
import sys

from regretlab.pipeline.dag import Dag

if workflow.is_main_process and not config.get("planned"):
    from regretlab.pipeline.launch import plan_for_snakemake

    plan_for_snakemake(workflow.configfiles, sys.argv)

dag = Dag.read()


include: "workflow/stages.smk"


# Publishes the tables, figures and report, and fails unless every verdict is as expected.
rule all:
    default_target: True
    localrule: True
    input:
        dag.receipts(),
    shell:
        "{sys.executable:q} -P -m regretlab.pipeline.gate"


# Everything but the gate, which `regretlab run` applies itself to choose its exit code.
rule products:
    localrule: True
    input:
        dag.receipts(),
