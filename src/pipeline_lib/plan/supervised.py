"""Plans the stages from terms to evaluated models."""

import dataclasses
from collections import defaultdict

from pipeline_lib.cache.jobs import Job
from pipeline_lib.plan.graph import Graph, Outcome, Parents
from pipeline_lib.plan.phrases import plan_phrases
from pipeline_lib.plan.reading import plan_documents
from pipeline_lib.plan.text import plan_terms
from pipeline_lib.plan.vectors import plan_feature_vectors
from pipeline_lib.settings.features import Chars, Select
from pipeline_lib.settings.models import NaiveBayes
from pipeline_lib.settings.recipes import Filter, GroupWeight, Recipe
from pipeline_lib.settings.run import Run, Settings

AUTO_WEIGHTS = {"multinomial_nb": "count", "bernoulli_nb": "binary", "nbsvm": "binary"}


def plan_supervised(graph: Graph, runs: list[Run]) -> list[Outcome]:
    """The runs of one experiment. Runs over the same counts share their select and train jobs."""
    sources = [_plan_counts(graph, run.settings) for run in runs]
    batches = defaultdict(list)
    for index, source in enumerate(sources):
        batches[tuple(job.key for job in _matrix(source).values())].append(index)
    outcomes = {}
    for batch in batches.values():
        source = sources[batch[0]]
        trained = _plan_batch(graph, [runs[index] for index in batch], _matrix(source))
        for index, (select, train, place) in zip(batch, trained, strict=True):
            outcomes[index] = Outcome(train, str(place), {**source, "select": select})
    return [outcomes[index] for index in range(len(runs))]


def _matrix(sources: Parents) -> dict[str, Job]:
    """The jobs whose entries make a `Dataset`."""
    roles = ("split", "words", "chars", "means")
    return {role: job for role in roles if isinstance(job := sources.get(role), Job)}


def _plan_counts(graph: Graph, settings: Settings) -> Parents:
    documents = plan_documents(graph, settings)
    how = {"split": settings.split, "numeric": settings.task == "regress"}
    split = graph.add("split", "Splitting the documents", how, {"documents": documents})
    terms = plan_terms(graph, settings)
    sources = {"documents": documents, "split": split, **terms}
    for name, group in settings.features.counted.items():
        parents = {"split": split, **terms}
        counting = {"group": name, "max_n": group.max_n, "min_df": group.min_df}
        if isinstance(group, Chars):
            counting["min_n"] = group.min_n
        elif phrases := plan_phrases(graph, settings, split):
            parents["phrases"] = sources["phrases"] = phrases
        what = "character n-grams" if name == "chars" else "n-grams" if group.max_n > 1 else "terms"
        sources[name] = graph.add("counts", f"Counting {what}", counting, parents)
    if settings.features.vectors:
        vectors = sources["vectors"] = plan_feature_vectors(graph, settings, split)
        sources["means"] = graph.add(
            "means", "Averaging word vectors", {}, {"vectors": vectors, **terms}
        )
    return sources


def _plan_batch(
    graph: Graph, runs: list[Run], matrix: dict[str, Job]
) -> list[tuple[Job, Job, int]]:
    """For each run its select job, its train job and its place among that job's recipes."""
    filters = list(dict.fromkeys(_filter(run.settings) for run in runs))
    counts = {role: job for role, job in matrix.items() if role != "means"}
    name = runs[0].experiment
    select = graph.add("select", f"Selecting features for {name}", {"filters": filters}, counts)
    recipes = [_recipe(run.settings, filters.index(_filter(run.settings))) for run in runs]
    # Naive Bayes is cheap enough to share a job. A solver's run is worth a cache entry of its own.
    cheap = list(dict.fromkeys(item for item in recipes if isinstance(item.model, NaiveBayes)))
    jobs: dict[Recipe, tuple[Job, Job, int]] = {}
    for recipe in recipes:
        if recipe not in jobs:
            shared = cheap if recipe in cheap else [recipe]
            what = f"{len(shared)} Naive Bayes models" if len(shared) > 1 else recipe.model.method
            parents = {**matrix, "select": select}
            job = graph.add("train", f"Training {what} for {name}", {"recipes": shared}, parents)
            jobs |= {item: (select, job, place) for place, item in enumerate(shared)}
    return [jobs[recipe] for recipe in recipes]


def _filter(settings: Settings) -> Filter:
    groups = settings.features.counted.values()
    select = settings.select
    if select.score == "none":
        select = Select(keep=None)
    elif select.p_value is None:
        select = dataclasses.replace(select, correction=Select.correction)
    return Filter(tuple((group.min_df, group.max_df) for group in groups), select)


def _recipe(settings: Settings, filter_index: int) -> Recipe:
    auto = AUTO_WEIGHTS.get(settings.model.method, "tfidf")
    weights = tuple(
        GroupWeight(auto if group.weight == "auto" else group.weight, group.scale)
        for group in settings.features.counted.values()
    )
    vectors = settings.features.vectors
    return Recipe(
        filter_index,
        weights,
        vectors.scale if vectors else None,
        settings.reduce,
        settings.model,
        settings.multilabel,
    )
