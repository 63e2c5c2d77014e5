"""Gives each document its place: a training fold, the test set, or unlabelled."""

from pipeline_lib.cache.jobs import running

with running(snakemake.params.job, snakemake.threads) as job:
    from pipeline_lib.reading.splitting import write_split

    write_split(
        job.parents["documents"], job.settings["split"], job.settings["numeric"], job.folder
    )
