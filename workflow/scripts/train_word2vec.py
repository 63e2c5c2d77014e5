"""Trains skip-gram or CBOW vectors."""

from pipeline_lib.cache.jobs import running

with running(snakemake.params.job, snakemake.threads) as job:
    from pipeline_lib.vectors.stream import Source
    from pipeline_lib.vectors.word2vec import train_word2vec

    train_word2vec(Source.open(job.parents), job.settings["vectors"]).save(job.folder)
