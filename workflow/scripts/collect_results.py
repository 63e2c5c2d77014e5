"""Ranks the runs and lays out their results."""

from pipeline_lib.cache.jobs import running

with running(snakemake.params.job, snakemake.threads) as job:
    from pipeline_lib.results.collect import collect_results

    collect_results(job.settings["runs"], job.settings["versions"], job.folder)
