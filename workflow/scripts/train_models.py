"""Trains and evaluates the runs that share a job."""

from pipeline_lib.cache.jobs import running

with running(snakemake.params.job, snakemake.threads) as job:
    from pipeline_lib.core.counts import Dataset
    from pipeline_lib.training.runs import train_recipes

    dataset = Dataset.open(job.parents)
    train_recipes(dataset, job.parent("select"), job.settings["recipes"], job.folder)
