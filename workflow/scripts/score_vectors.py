"""Scales, tests and exports the runs that share a training."""

from pipeline_lib.cache.jobs import running

with running(snakemake.params.job, snakemake.threads) as job:
    from pipeline_lib.results.embeddings import finish_vectors
    from pipeline_lib.settings.word_tests import read_word_test

    tests = {content: read_word_test(path) for content, path in job.context["files"].items()}
    entries = job.parent("trained"), job.parent("terms")
    finish_vectors(*entries, job.settings["finishes"], tests, job.folder)
