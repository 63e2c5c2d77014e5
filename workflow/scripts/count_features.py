"""Counts one group of features in every document."""

from pipeline_lib.cache.jobs import running

with running(snakemake.params.job, snakemake.threads) as job:
    from pipeline_lib.core.split import Split
    from pipeline_lib.core.tokens import TermCorpus
    from pipeline_lib.features.counting import count_group

    corpus = TermCorpus(job.parents["tokens"], job.parent("terms"))
    split = Split.load(job.parent("split"))
    phrases = job.parent("phrases") if "phrases" in job.parents else None
    count_group(corpus, split, job.folder, phrases=phrases, **job.settings)
