"""Tokenizes one shard."""

from pipeline_lib.cache.jobs import running

with running(snakemake.params.job, snakemake.threads) as job:
    from pipeline_lib.core.documents import read_texts
    from pipeline_lib.text.tokenize import tokenize_shard

    texts = read_texts(job.parent("documents"), job.settings["part"], job.settings["parts"])
    tokenize_shard(texts, job.settings["scanning"], job.folder)
