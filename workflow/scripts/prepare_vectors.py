"""Scales word vectors for use as features, and gives pretrained ones the corpus's terms."""

from pipeline_lib.cache.jobs import running

with running(snakemake.params.job, snakemake.threads) as job:
    from pipeline_lib.results.embeddings import as_features
    from pipeline_lib.vectors.trained import Trained

    embedding = as_features(Trained.load(job.parent("trained")), **job.settings)
    embedding.save(job.folder / "vectors.parquet")
