"""Plans a whole config, from its files to the job that publishes the results."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from pathlib import Path

from pipeline_lib.cache.jobs import Job
from pipeline_lib.plan.fingerprints import hash_code, versions
from pipeline_lib.plan.graph import Graph, Outcome, Parents, as_tuples
from pipeline_lib.plan.phrases import plan_collocations
from pipeline_lib.plan.supervised import plan_supervised
from pipeline_lib.plan.text import resolve_mapping, resolve_scanning
from pipeline_lib.plan.vectors import plan_embeddings
from pipeline_lib.settings.experiments import merge, resolve_config
from pipeline_lib.settings.loading import Raw, load_file
from pipeline_lib.settings.recipes import PlannedRun
from pipeline_lib.settings.run import Config, Run

PLANNERS: dict[str, Callable[[Graph, list[Run]], list[Outcome]]] = {
    "classify": plan_supervised,
    "regress": plan_supervised,
    "embed": plan_embeddings,
    "collocations": plan_collocations,
}


@dataclass(frozen=True)
class Plan:
    config: Config
    results: Path
    jobs: dict[str, Job]
    target: Job


def load_config(files: Sequence[Path], overrides: Raw) -> Config:
    """Later files win over earlier ones, and `overrides` over all."""
    return resolve_config(reduce(merge, [*map(load_file, files), overrides]))


def make_plan(config: Config, results: Path, workflow: Path) -> Plan:
    graph = Graph(results / "cache", hash_code(workflow))
    planned: list[PlannedRun] = []
    read: dict[str, Job] = {}
    for _, group in itertools.groupby(config.runs, key=lambda run: run.experiment):
        runs = list(group)
        for run, outcome in zip(runs, PLANNERS[runs[0].settings.task](graph, runs), strict=True):
            sources = as_tuples(outcome.sources)
            read |= {job.key: job for jobs in [*sources.values(), [outcome.job]] for job in jobs}
            folders = {role: tuple(job.folder for job in jobs) for role, jobs in sources.items()}
            text = resolve_scanning(run.settings), resolve_mapping(run.settings)
            planned.append(PlannedRun(run, outcome.job.folder / outcome.subfolder, folders, *text))
    graph.hashes.save()
    summary = {"runs": planned, "versions": versions()}
    trees = [graph.add("results", "Ranking the runs", summary, {"read": list(read.values())})]
    if config.project.report:
        behind: Parents = {"results": trees[0], "stages": list(graph.jobs.values())[:-1]}
        how = {"report": config.project.report}
        trees.append(graph.add("report", "Writing the report", how, behind, {"runs": planned}))
    entries = [f"{job.stage}/{key}" for key, job in graph.jobs.items()]
    context = {"results": results, "entries": entries}
    target = graph.add("publish", "Publishing", {}, {"trees": trees}, context)
    return Plan(config, results, graph.jobs, target)


def ancestors(jobs: dict[str, Job], last: Sequence[Job]) -> dict[str, Job]:
    """Those of `jobs` that are among `last`, or lead to one of them through `jobs` alone."""
    found: dict[str, Job] = {}
    keys = [job.key for job in last]
    while keys:
        key = keys.pop()
        if key in jobs and key not in found:
            found[key] = jobs[key]
            keys += [folder.name for folders in jobs[key].parents.values() for folder in folders]
    return found
