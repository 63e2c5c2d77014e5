# Snakemake reads this by itself.

# Keys in paths decide what is stale, and an entry's manifest is written last.
rerun-triggers: mtime
ignore-incomplete: true
nolock: true
# The default solver starts a process for each round of scheduling.
scheduler: greedy
