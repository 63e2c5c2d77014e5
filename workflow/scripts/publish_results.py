"""Puts the results under their stable names."""

from pipeline_lib.cache.jobs import running

with running(snakemake.params.job, snakemake.threads) as job:
    from pipeline_lib.cache.publishing import publish

    publish(job.parents["trees"], job.context["results"], job.key, job.context["entries"])
