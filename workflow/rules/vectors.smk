# Reads terms, or a file of vectors. Writes contexts, word vectors, and their test scores.


rule count_contexts:
    input:
        parents_of,
    output:
        entry("contexts"),
    log:
        entry("contexts", LOG),
    conda:
        ENVIRONMENT
    threads: share_of_cores
    resources:
        mem_mb=memory_of,
    params:
        job=job_of,
    script:
        "../scripts/count_contexts.py"


rule factorize_contexts:
    input:
        parents_of,
    output:
        entry("svd"),
    log:
        entry("svd", LOG),
    conda:
        ENVIRONMENT
    threads: share_of_cores
    resources:
        mem_mb=memory_of,
    params:
        job=job_of,
    script:
        "../scripts/factorize_contexts.py"


rule train_word2vec:
    input:
        parents_of,
    output:
        entry("word2vec"),
    log:
        entry("word2vec", LOG),
    conda:
        ENVIRONMENT
    threads: share_of_cores
    resources:
        mem_mb=memory_of,
    params:
        job=job_of,
    script:
        "../scripts/train_word2vec.py"


rule load_vectors:
    input:
        parents_of,
    output:
        entry("pretrained"),
    log:
        entry("pretrained", LOG),
    conda:
        ENVIRONMENT
    threads: share_of_cores
    resources:
        mem_mb=memory_of,
    params:
        job=job_of,
    script:
        "../scripts/load_vectors.py"


rule score_vectors:
    input:
        parents_of,
    output:
        entry("vectors"),
    log:
        entry("vectors", LOG),
    conda:
        ENVIRONMENT
    threads: share_of_cores
    resources:
        mem_mb=memory_of,
    params:
        job=job_of,
    script:
        "../scripts/score_vectors.py"


rule prepare_vectors:
    input:
        parents_of,
    output:
        entry("feature_vectors"),
    log:
        entry("feature_vectors", LOG),
    conda:
        ENVIRONMENT
    threads: share_of_cores
    resources:
        mem_mb=memory_of,
    params:
        job=job_of,
    script:
        "../scripts/prepare_vectors.py"
