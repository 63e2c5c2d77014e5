# Reads the config, makes the plan, and gives the rules their files.
#
# A job writes one cache entry, `results/cache/<stage>/<key>/`. The key covers all that shapes the
# entry, so a job is due exactly when its manifest is missing.

import gc
import os
import sys
from pathlib import Path

from pipeline_lib.cache.entries import LOG, MANIFEST
from pipeline_lib.cache.locks import TICKETS
from pipeline_lib.errors import UserError
from pipeline_lib.plan.due import Due, begin_run, load_shared, preview_run
from pipeline_lib.plan.project import load_config, make_plan
from pipeline_lib.plan.resources import cluster_threads, local_threads, measured, memory_mb
from pipeline_lib.settings.loading import load_overrides

ROOT = Path(str(workflow.current_basedir)).parents[1]
# Whether another workflow imports this one as a `module`. Its `prefix` leaves absolute paths alone.
IMPORTED = workflow.modifier.parent_modifier is not None
PREFIX = workflow.modifier.path_modifier.prefix
RESULTS = Path(PREFIX, "results").absolute() if PREFIX else Path("results")
ENVIRONMENT = str(ROOT / "workflow/envs/lexmill.yaml")


def read_plan():
    given = workflow.config_settings
    files, overrides = ([], config) if IMPORTED else (list(given.configfiles), given.config)
    if not files and not (IMPORTED and config):
        own = Path("config/config.yaml")
        files = [own if own.exists() else ROOT / own]
    folders = [Path(workflow.workdir_init), Path.cwd()]
    settings = load_config(files, load_overrides(dict(overrides), folders))
    return make_plan(settings, RESULTS, ROOT / "workflow")


if workflow.is_main_process:
    os.environ[TICKETS] = ""
# A plan of many files is many objects and no garbage. Searching it would double the time to plan.
gc.disable()
try:
    PLAN = (not workflow.is_main_process and load_shared(RESULTS)) or read_plan()
except UserError as error:
    sys.exit(f"Error: {error}")
except KeyboardInterrupt:
    sys.exit(130)
finally:
    gc.freeze()
    gc.enable()
DUE = None


envvars:
    TICKETS,


wildcard_constraints:
    key="[0-9a-f]+",


def entry(stage, name=MANIFEST):
    return f"{RESULTS}/cache/{stage}/{{key}}/{name}"


def job_of(wildcards):
    return PLAN.jobs[wildcards.key]


def find_due():
    """Locks on first use, since Snakemake reads the rules before it says what it will do."""
    global DUE
    if DUE is None and not workflow.is_main_process:
        DUE = Due(PLAN.jobs)
    elif DUE is None and (workflow.executor_plugin is None or workflow.dryrun):
        DUE = preview_run(PLAN)
    elif DUE is None:
        if workflow.touch:
            sys.exit("Error: --touch cannot make cache entries, and no file's time decides a run.")
        try:
            DUE = begin_run(PLAN, share=workflow.non_local_exec)
        except UserError as error:
            sys.exit(f"Error: {error}")
        workflow.iocache.clear()
        if workflow.local_exec:
            # The rate limiter idles for a second at exit. Given no interval, it spins on a core.
            workflow.scheduling_settings.max_jobs_per_timespan = None
            start_launcher(DUE.jobs)
    return DUE


def parents_of(wildcards):
    job, due, asked = job_of(wildcards), find_due(), workflow.dag_settings
    forced = asked.forceall or asked.forcerun or asked.forcetargets or asked.until
    # A whole entry needs nothing. So Snakemake neither looks above it nor redoes it after a parent.
    # Without our profile, though, it would take the shorter list of inputs as a reason to rerun.
    if job.key not in due.jobs and workflow.executor_plugin and not (forced or IMPORTED):
        return []
    folders = [folder for folders in job.parents.values() for folder in folders]
    folders += due.extra if job is PLAN.target else ()
    return [ancient(f"{folder}/{MANIFEST}") for folder in dict.fromkeys(folders)]


def share_of_cores(wildcards):
    """Snakemake asks again, here and for the memory, once the job's parents are done."""
    job = measured(job_of(wildcards), PLAN.jobs)
    if workflow.non_local_exec or workflow.remote_exec:
        return cluster_threads(job)
    return local_threads(job, find_due().jobs.values(), workflow.cores)


def memory_of(wildcards, threads, attempt):
    """Only a cluster, or `--resources mem_mb=...`, acts on it. Each retry doubles it."""
    return memory_mb(measured(job_of(wildcards), PLAN.jobs), threads) << (attempt - 1)
