"""Writes the ranked table of each run over one set of candidates."""

from pipeline_lib.cache.jobs import running

with running(snakemake.params.job, snakemake.threads) as job:
    from pipeline_lib.text.collocations import rank_collocations

    acceptances = job.settings["acceptances"]
    rank_collocations(job.parent("candidates"), job.parent("terms"), acceptances, job.folder)
