"""Maps every shard's words to one list of terms."""

from pipeline_lib.cache.jobs import running

with running(snakemake.params.job, snakemake.threads) as job:
    from pipeline_lib.text.terms import gather_terms

    gather_terms(job.parents["tokens"], job.settings["mapping"], job.folder)
