"""Counts the terms that occur near each term."""

from pipeline_lib.cache.jobs import running

with running(snakemake.params.job, snakemake.threads) as job:
    from pipeline_lib.vectors.contexts import count_contexts
    from pipeline_lib.vectors.stream import Source, Stream

    stream = Stream.survey(Source.open(job.parents), job.settings["thinning"])
    count_contexts(stream, job.settings["window"]).save(job.folder)
