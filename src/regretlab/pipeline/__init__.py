"""Plans the work that a study still needs, runs it under Snakemake, and publishes the results."""
