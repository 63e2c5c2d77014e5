"""Accepts phrases for a later stage."""

from pipeline_lib.cache.jobs import running

with running(snakemake.params.job, snakemake.threads) as job:
    from pipeline_lib.text.collocations import choose_phrases

    choose_phrases(job.parent("candidates"), job.settings["acceptance"], job.folder)
