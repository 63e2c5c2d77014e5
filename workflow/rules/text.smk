# Reads documents. Writes tokens, plain or tagged, a shard at a time, and their map to terms.


rule tokenize_text:
    input:
        parents_of,
    output:
        entry("tokens"),
    log:
        entry("tokens", LOG),
    conda:
        ENVIRONMENT
    threads: share_of_cores
    resources:
        mem_mb=memory_of,
    params:
        job=job_of,
    script:
        "../scripts/tokenize_text.py"


rule tag_text:
    input:
        parents_of,
    output:
        entry("tags"),
    log:
        entry("tags", LOG),
    conda:
        ENVIRONMENT
    threads: share_of_cores
    resources:
        mem_mb=memory_of,
    params:
        job=job_of,
    script:
        "../scripts/tag_text.py"


rule map_terms:
    input:
        parents_of,
    output:
        entry("terms"),
    log:
        entry("terms", LOG),
    conda:
        ENVIRONMENT
    threads: share_of_cores
    resources:
        mem_mb=memory_of,
    params:
        job=job_of,
    script:
        "../scripts/map_terms.py"
