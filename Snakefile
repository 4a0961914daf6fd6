# The whole pipeline: simulate -> judge -> tabulate, draw -> report, notebook -> publish -> check.
# An experiment that is a search starts with search -> confirm in place of simulate.
# Run `snakemake`, or `snakemake --configfile other.yaml --directory elsewhere`.
# docs/workflow.md explains the rules.
from regretlab.pipeline.session import Session
from regretlab.pipeline.worker import run_job

# Knows the study's experiments and figures, and which of their results are out of date.
study = Session(workflow)


wildcard_constraints:
    experiment="[a-z0-9-]+",
    figure="[a-z0-9-]+",
    notebook="[a-z0-9-]+",
    search=r"\d+",
    batch=r"\d+",


rule all:
    default_target: True
    input:
        "results/store/staged/passed.json",


include: "workflow/rules/simulate.smk"
include: "workflow/rules/search.smk"
include: "workflow/rules/render.smk"
include: "workflow/rules/publish.smk"
