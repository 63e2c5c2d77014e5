# Reads terms and the split. Writes counts, selected features, and models with their scores.


rule count_features:
    input:
        parents_of,
    output:
        entry("counts"),
    log:
        entry("counts", LOG),
    conda:
        ENVIRONMENT
    threads: share_of_cores
    resources:
        mem_mb=memory_of,
    params:
        job=job_of,
    script:
        "../scripts/count_features.py"


rule average_vectors:
    input:
        parents_of,
    output:
        entry("means"),
    log:
        entry("means", LOG),
    conda:
        ENVIRONMENT
    threads: share_of_cores
    resources:
        mem_mb=memory_of,
    params:
        job=job_of,
    script:
        "../scripts/average_vectors.py"


rule select_features:
    input:
        parents_of,
    output:
        entry("select"),
    log:
        entry("select", LOG),
    conda:
        ENVIRONMENT
    threads: share_of_cores
    resources:
        mem_mb=memory_of,
    params:
        job=job_of,
    script:
        "../scripts/select_features.py"


rule train_models:
    input:
        parents_of,
    output:
        entry("train"),
    log:
        entry("train", LOG),
    conda:
        ENVIRONMENT
    threads: share_of_cores
    resources:
        mem_mb=memory_of,
    params:
        job=job_of,
    script:
        "../scripts/train_models.py"
