"""Selects features for every filter over one set of counts, in every fold."""

from pipeline_lib.cache.jobs import running

with running(snakemake.params.job, snakemake.threads) as job:
    from pipeline_lib.core.counts import Dataset
    from pipeline_lib.features.selection import select_features

    select_features(Dataset.open(job.parents), job.settings["filters"], job.folder)
