"""Plans word vectors. Each setting enters the latest stage that can apply it."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from pipeline_lib.cache.jobs import Job
from pipeline_lib.plan.graph import Graph, Outcome, Parents, as_tuples
from pipeline_lib.plan.phrases import plan_embedding_terms
from pipeline_lib.plan.reading import plan_documents
from pipeline_lib.plan.text import plan_terms
from pipeline_lib.settings.run import Run, Settings
from pipeline_lib.settings.vector_files import open_vectors
from pipeline_lib.settings.vectors import (
    Factoring,
    Finish,
    Pretrained,
    Svd,
    Thinning,
    Vectors,
    Window,
    Word2vec,
)
from pipeline_lib.settings.word_tests import read_word_test


def plan_feature_vectors(graph: Graph, settings: Settings, split: Job) -> Job:
    """The job whose entry holds `vectors.parquet`, learned without the test documents."""
    terms = plan_terms(graph, settings)
    trained = _plan_training(graph, settings.vectors, {**terms, "split": split})
    if isinstance(settings.vectors, Word2vec):
        return trained
    how, parents = (
        {"power": _power(settings.vectors)},
        {"trained": trained, "terms": terms["terms"]},
    )
    return graph.add("feature_vectors", "Preparing word vectors", how, parents)


def plan_embeddings(graph: Graph, runs: list[Run]) -> list[Outcome]:
    """The runs of one `task: embed` experiment. Runs over one training share their last job."""
    sources, batches = [], defaultdict(list)
    for index, run in enumerate(runs):
        terms = plan_embedding_terms(graph, run.settings)
        sources.append({"documents": plan_documents(graph, run.settings), **terms})
        trained = _plan_training(graph, run.settings.vectors, terms)
        (mapped,) = as_tuples(terms)["terms"]
        batches[trained.key, mapped.key].append(index)
    outcomes = {}
    for keys, batch in batches.items():
        chosen = [runs[index].settings.vectors for index in batch]
        files = dict(_describe_test(graph, path) for vectors in chosen for path in vectors.tests)
        finishes = [_finish(graph, vectors) for vectors in chosen]
        distinct = list(dict.fromkeys(finishes))
        title = f"{'Testing' if files else 'Saving'} word vectors for {runs[0].experiment}"
        parents = {"trained": graph.jobs[keys[0]], "terms": graph.jobs[keys[1]]}
        job = graph.add("vectors", title, {"finishes": distinct}, parents, {"files": files})
        for index, finish in zip(batch, finishes, strict=True):
            outcomes[index] = Outcome(job, str(distinct.index(finish)), sources[index])
    return [outcomes[index] for index in range(len(runs))]


def _plan_training(graph: Graph, vectors: Vectors, corpus: Parents) -> Job:
    """The job whose entry holds `vectors.parquet` and `training.json`."""
    if isinstance(vectors, Pretrained):
        with open_vectors(vectors.path):
            content, _, size = graph.hashes.describe(vectors.path)
        file = {"path": vectors.path}
        return graph.add("pretrained", "Loading word vectors", {"content": content}, {}, file, size)
    if isinstance(vectors, Word2vec):
        how = replace(vectors, tests=(), analogy_terms=None, export=None)
        title = f"Training {'CBOW' if vectors.method == 'cbow' else 'skip-gram'} vectors"
        return graph.add("word2vec", title, {"vectors": how}, corpus)
    # Without subsampling the counts draw nothing, so all seeds share them.
    seed = vectors.seed if vectors.sample else 0
    counting = {
        "thinning": Thinning(vectors.min_count, vectors.sample, vectors.within, seed),
        "window": Window(vectors.window, vectors.sides, vectors.distance_weighting),
    }
    contexts = graph.add("contexts", "Counting contexts", counting, corpus)
    factoring = Factoring(
        vectors.dim,
        vectors.weighting,
        vectors.smoothing,
        vectors.shift,
        vectors.iterations,
        vectors.seed,
    )
    title = f"Factorizing contexts into {vectors.dim} dimensions"
    return graph.add("svd", title, {"factoring": factoring}, {"contexts": contexts})


def _power(vectors: Vectors) -> float | None:
    return vectors.power if isinstance(vectors, Svd) else None


def _finish(graph: Graph, vectors: Vectors) -> Finish:
    tests: dict[str, str] = {}
    for path in dict.fromkeys(vectors.tests):
        name = stem = Path(path).stem
        number = 1
        # Names start leaderboard columns, and `test_accuracy` is the classifiers'.
        while name in tests or name == "test":
            name = f"{stem}_{number}"
            number += 1
        tests[name] = _describe_test(graph, path)[0]
    return Finish(_power(vectors), tuple(tests.items()), vectors.analogy_terms, vectors.export)


def _describe_test(graph: Graph, path: str) -> tuple[str, str]:
    """The hash of a test file that is known to be readable, and its path."""
    if ("word test", path) not in graph.memo:
        read_word_test(path)
        graph.memo["word test", path] = graph.hashes.describe(path)[0]
    return graph.memo["word test", path], path
