"""Writes the page that a person opens."""

from pipeline_lib.cache.jobs import running

with running(snakemake.params.job, snakemake.threads) as job:
    from pipeline_lib.report.page import write_report

    runs, settings = job.context["runs"], job.settings["report"]
    write_report(runs, settings, job.parent("results"), job.parents["stages"], job.folder)
