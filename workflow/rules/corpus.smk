# Reads the corpus's files. Writes the document table, and the split beside it.


rule read_corpus:
    input:
        parents_of,
    output:
        entry("documents"),
    log:
        entry("documents", LOG),
    conda:
        ENVIRONMENT
    threads: share_of_cores
    resources:
        mem_mb=memory_of,
    params:
        job=job_of,
    script:
        "../scripts/read_corpus.py"


rule split_documents:
    input:
        parents_of,
    output:
        entry("split"),
    log:
        entry("split", LOG),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory_of,
    params:
        job=job_of,
    script:
        "../scripts/split_documents.py"
