"""Counts and scores the word sequences that could be phrases."""

from pipeline_lib.cache.jobs import running

with running(snakemake.params.job, snakemake.threads) as job:
    from pipeline_lib.core.split import Split
    from pipeline_lib.text.candidates import count_candidates

    documents = Split.load(job.parent("split")).learnable if "split" in job.parents else None
    shards, terms = job.parents["tokens"], job.parent("terms")
    count_candidates(shards, terms, documents, job.settings["candidacy"], job.folder)
