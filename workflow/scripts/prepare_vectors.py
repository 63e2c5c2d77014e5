"""Scales word vectors for use as features, and gives pretrained ones the corpus's terms."""

from pipeline_lib.cache.jobs import running

with running(snakemake.params.job, snakemake.threads) as job:
    from pipeline_lib.results.embeddings import as_features

    embedding = as_features(job.parent("trained"), job.parent("terms"), job.settings["power"])
    embedding.save(job.folder / "vectors.parquet")
