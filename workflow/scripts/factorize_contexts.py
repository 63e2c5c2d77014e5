"""Weights the counts of contexts and takes their truncated SVD."""

from pipeline_lib.cache.jobs import running

with running(snakemake.params.job, snakemake.threads) as job:
    from pipeline_lib.vectors.contexts import Contexts
    from pipeline_lib.vectors.svd import factorize

    factorize(Contexts.load(job.parent("contexts")), job.settings["factoring"]).save(job.folder)
