"""Makes each accepted phrase a single term."""

from pipeline_lib.cache.jobs import running

with running(snakemake.params.job, snakemake.threads) as job:
    from pipeline_lib.core.tokens import TermCorpus
    from pipeline_lib.text.merging import merge_phrases

    corpus = TermCorpus(job.parents["tokens"], job.parent("terms"))
    merge_phrases(corpus, job.parent("phrases"), job.folder)
