"""Plans word vectors."""

from pipeline_lib.cache.jobs import Job
from pipeline_lib.plan.graph import Graph, Outcome
from pipeline_lib.settings.run import Run, Settings


def plan_feature_vectors(graph: Graph, settings: Settings, split: Job) -> Job:
    """The job whose entry holds `vectors.parquet`, learned without the test documents."""
    raise NotImplementedError


def plan_embeddings(graph: Graph, runs: list[Run]) -> list[Outcome]:
    """The runs of one `task: embed` experiment."""
    raise NotImplementedError
