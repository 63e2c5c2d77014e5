"""Tokenizes one shard and tags its tokens."""

from pipeline_lib.cache.jobs import running

with running(snakemake.params.job, snakemake.threads) as job:
    from functools import partial

    from pipeline_lib.core.documents import read_texts
    from pipeline_lib.core.progress import Progress
    from pipeline_lib.text.tokenize import tokenize_shard

    read = partial(read_texts, job.parent("documents"), job.settings["part"], job.settings["parts"])
    meter = Progress(sum(texts.nbytes for texts in read()))
    tokenize_shard(read(), job.settings["scanning"], job.folder, meter)
