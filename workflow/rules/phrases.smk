# Reads terms. Writes scored word sequences, the accepted phrases, and terms that include them.


rule count_candidates:
    input:
        parents_of,
    output:
        entry("candidates"),
    log:
        entry("candidates", LOG),
    conda:
        ENVIRONMENT
    threads: share_of_cores
    resources:
        mem_mb=memory_of,
    params:
        job=job_of,
    script:
        "../scripts/count_candidates.py"


rule choose_phrases:
    input:
        parents_of,
    output:
        entry("phrases"),
    log:
        entry("phrases", LOG),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory_of,
    params:
        job=job_of,
    script:
        "../scripts/choose_phrases.py"


rule rank_collocations:
    input:
        parents_of,
    output:
        entry("collocations"),
    log:
        entry("collocations", LOG),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory_of,
    params:
        job=job_of,
    script:
        "../scripts/rank_collocations.py"


rule merge_phrases:
    input:
        parents_of,
    output:
        entry("merged"),
    log:
        entry("merged", LOG),
    conda:
        ENVIRONMENT
    threads: share_of_cores
    resources:
        mem_mb=memory_of,
    params:
        job=job_of,
    script:
        "../scripts/merge_phrases.py"
