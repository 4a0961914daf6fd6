# Each job asks for the memory and time that the plan estimates for it.
# Add your site's flags after `--`, such as --default-resources slurm_partition=NAME.
executor: slurm
jobs: 200
latency-wait: 60
