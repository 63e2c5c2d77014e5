"""Reads a file of pretrained vectors."""

from pipeline_lib.cache.jobs import running

with running(snakemake.params.job, snakemake.threads) as job:
    from pipeline_lib.vectors.files import read_vectors

    read_vectors(job.context["path"]).save(job.folder)
