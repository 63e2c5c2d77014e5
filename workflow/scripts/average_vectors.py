"""Takes the mean of each document's word vectors."""

from pipeline_lib.cache.jobs import running

with running(snakemake.params.job, snakemake.threads) as job:
    from pipeline_lib.core.embedding import Embedding
    from pipeline_lib.core.tokens import TermCorpus
    from pipeline_lib.features.means import average_corpus

    corpus = TermCorpus(job.parents["tokens"], job.parent("terms"))
    average_corpus(corpus, Embedding.load(job.parent("vectors") / "vectors.parquet"), job.folder)
