# Reads every run. Writes the leaderboard, the experiments' folders and the report; publishes them.


rule collect_results:
    input:
        parents_of,
    output:
        entry("results"),
    log:
        entry("results", LOG),
    conda:
        ENVIRONMENT
    threads: share_of_cores
    resources:
        mem_mb=memory_of,
    params:
        job=job_of,
    script:
        "../scripts/collect_results.py"


rule write_report:
    input:
        parents_of,
    output:
        entry("report"),
    log:
        entry("report", LOG),
    conda:
        ENVIRONMENT
    threads: share_of_cores
    resources:
        mem_mb=memory_of,
    params:
        job=job_of,
    script:
        "../scripts/write_report.py"


rule publish_results:
    input:
        parents_of,
    output:
        entry("publish"),
    log:
        entry("publish", LOG),
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory_of,
    params:
        job=job_of,
    script:
        "../scripts/publish_results.py"
