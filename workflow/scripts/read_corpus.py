"""Reads a group of files into the document table."""

from pipeline_lib.cache.jobs import running

with running(snakemake.params.job, snakemake.threads) as job:
    from pipeline_lib.reading.corpus import write_documents

    corpus, split_column = job.settings["corpus"], job.settings["split_column"]
    write_documents(job.context["files"], corpus, split_column, job.folder, job.settings["skipped"])
