"""Plans collocations."""

from pipeline_lib.cache.jobs import Job
from pipeline_lib.plan.graph import Graph, Outcome, Parents
from pipeline_lib.plan.text import plan_terms
from pipeline_lib.settings.run import Run, Settings


def plan_phrases(graph: Graph, settings: Settings, split: Job | None) -> Job | None:
    """The job that finds phrases, if any are wanted. With a split it sees no test document."""
    return None


def plan_embedding_terms(graph: Graph, settings: Settings) -> Parents:
    """Like `plan_terms`, with each accepted phrase as a single term."""
    return plan_terms(graph, settings)


def plan_collocations(graph: Graph, runs: list[Run]) -> list[Outcome]:
    """The runs of one `task: collocations` experiment."""
    raise NotImplementedError
