"""Plans collocations. Counting and accepting are two jobs, so a new threshold counts nothing."""

from collections import defaultdict

from pipeline_lib.cache.jobs import Job
from pipeline_lib.plan.graph import Graph, Outcome, Parents
from pipeline_lib.plan.reading import plan_documents
from pipeline_lib.plan.text import finds_phrases, plan_terms
from pipeline_lib.plan.word_lists import read_words
from pipeline_lib.settings import languages
from pipeline_lib.settings.run import Run, Settings
from pipeline_lib.settings.text import THRESHOLDS, Acceptance, Candidacy, Phrases


def plan_phrases(graph: Graph, settings: Settings, split: Job | None) -> Job | None:
    """The job that finds phrases, if any are wanted. With a split it sees no test document."""
    if not finds_phrases(settings):
        return None
    parents = {"candidates": _plan_candidates(graph, settings, split)}
    how = {"acceptance": _acceptance(settings.phrases)}
    return graph.add("phrases", "Choosing phrases", how, parents)


def plan_embedding_terms(graph: Graph, settings: Settings) -> Parents:
    """Like `plan_terms`, with each accepted phrase as a single term."""
    terms = plan_terms(graph, settings)
    phrases = plan_phrases(graph, settings, None)
    if phrases is None:
        return terms
    merged = graph.add("merged", "Joining phrases into terms", {}, {**terms, "phrases": phrases})
    return {"tokens": [merged], "terms": merged}


def plan_collocations(graph: Graph, runs: list[Run]) -> list[Outcome]:
    """The runs of one `task: collocations` experiment. Runs over the same counts share a job."""
    candidates = [_plan_candidates(graph, run.settings, None) for run in runs]
    batches = defaultdict(list)
    for run, counted in zip(runs, candidates, strict=True):
        batches[counted.key].append(_acceptance(run.settings.phrases))
    outcomes = []
    for run, counted in zip(runs, candidates, strict=True):
        batch = list(dict.fromkeys(batches[counted.key]))
        terms = plan_terms(graph, run.settings)
        parents = {"candidates": counted, "terms": terms["terms"]}
        job = graph.add("collocations", "Ranking collocations", {"acceptances": batch}, parents)
        sources = {"documents": plan_documents(graph, run.settings), **terms}
        outcomes.append(Outcome(job, str(batch.index(_acceptance(run.settings.phrases))), sources))
    return outcomes


def _plan_candidates(graph: Graph, settings: Settings, split: Job | None) -> Job:
    phrases = settings.phrases
    language = languages.base_language(settings.corpus.language)
    if isinstance(phrases.stopwords, bool):
        stopwords = languages.function_words(language) if phrases.stopwords else set()
    else:
        stopwords = read_words(phrases.stopwords, "phrases.stopwords")
    candidacy = Candidacy(
        language,
        phrases.min_count,
        phrases.max_words,
        None if stopwords is None else tuple(sorted(stopwords)),
        tuple(sorted(set(phrases.tag_patterns))),
    )
    parents = {**plan_terms(graph, settings), **({"split": split} if split else {})}
    return graph.add("candidates", "Counting word sequences", {"candidacy": candidacy}, parents)


def _acceptance(phrases: Phrases) -> Acceptance:
    score = "llr" if phrases.score == "none" else phrases.score
    default = 0.0 if phrases.top else THRESHOLDS[score]
    threshold = default if phrases.threshold is None else phrases.threshold
    return Acceptance(score, threshold, phrases.top)
