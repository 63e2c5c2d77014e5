# Runs each job on a Slurm cluster: `snakemake --workflow-profile slurm`. See docs/clusters.md.

executor: slurm
jobs: 100
# Submitting in bursts burdens the controller.
max-jobs-per-timespan: 10/1s
# A shared file system may show a node's files late.
latency-wait: 60
# The second attempt gets twice the memory.
retries: 1
# Minutes. Each rule brings its own threads and memory.
default-resources:
  runtime: 240

# This profile takes the place of profiles/default, which gives the reasons for these.
rerun-triggers: mtime
ignore-incomplete: true
nolock: true
scheduler: greedy
