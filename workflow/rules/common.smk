# Reads the config, makes the plan, and gives the rules their files.
#
# A job writes one cache entry, `results/cache/<stage>/<key>/`. The key covers all that shapes the
# entry, so a job is due exactly when its manifest is missing.

import sys
from pathlib import Path

from pipeline_lib.cache.entries import LOG, MANIFEST
from pipeline_lib.errors import UserError
from pipeline_lib.plan.project import drop_damaged, load_config, make_plan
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
    plan = make_plan(settings, RESULTS, ROOT / "workflow")
    drop_damaged(plan)
    return plan


try:
    PLAN = read_plan()
except UserError as error:
    sys.exit(f"Error: {error}")


wildcard_constraints:
    key="[0-9a-f]+",


def entry(stage, name=MANIFEST):
    return f"{RESULTS}/cache/{stage}/{{key}}/{name}"


def job_of(wildcards):
    return PLAN.jobs[wildcards.key]


def parents_of(wildcards):
    roles = job_of(wildcards).parents.values()
    return [ancient(f"{folder}/{MANIFEST}") for folders in roles for folder in folders]


def share_of_cores(wildcards):
    """Jobs of one stage tend to be due together, so they divide the cores among them."""
    stage = job_of(wildcards).stage
    return max(1, workflow.cores // sum(job.stage == stage for job in PLAN.jobs.values()))
