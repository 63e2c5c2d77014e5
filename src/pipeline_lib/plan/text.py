"""Plans the stages from documents to terms."""

from pathlib import Path
from typing import Literal

from pipeline_lib.cache.jobs import Job
from pipeline_lib.errors import UserError
from pipeline_lib.plan.graph import Graph, Parents
from pipeline_lib.plan.reading import count_parts, part_of, plan_documents
from pipeline_lib.settings import languages
from pipeline_lib.settings.run import Settings
from pipeline_lib.settings.text import Mapping, Scanning


def plan_terms(graph: Graph, settings: Settings) -> Parents:
    """The `tokens` and `terms` jobs, whose entries together are a `TermCorpus`."""
    shared = ("terms", settings.corpus, settings.split.column, settings.tokens, settings.terms)
    if shared not in graph.memo:
        tokens = _plan_tokens(graph, settings)
        mapping = {"mapping": resolve_mapping(settings)}
        terms = graph.add("terms", "Mapping words to terms", mapping, {"tokens": tokens})
        graph.memo[shared] = {"tokens": tokens, "terms": terms}
    found: Parents = graph.memo[shared]
    return found


def _plan_tokens(graph: Graph, settings: Settings) -> list[Job]:
    documents = plan_documents(graph, settings)
    counts = count_parts(documents, settings.corpus.shards)
    jobs: list[Job] = []
    for source, parts in zip(documents, counts, strict=True):
        for part in range(parts):
            title = "Tokenizing" + part_of(len(jobs) + 1, sum(counts))
            shard = {"scanning": resolve_scanning(settings), "part": part, "parts": parts}
            size = source.corpus_bytes // parts
            jobs.append(graph.add("tokens", title, shard, {"documents": source}, None, size))
    return jobs


def resolve_scanning(settings: Settings) -> Scanning:
    language = languages.base_language(settings.corpus.language)
    tokens = settings.tokens
    return Scanning(tokens.punctuation, tokens.pattern, language in languages.ELIDING)


def resolve_mapping(settings: Settings) -> Mapping:
    language = languages.base_language(settings.corpus.language)
    return Mapping(
        language,
        settings.tokens.lowercase,
        settings.tokens.numbers,
        tuple(sorted(_stopwords(settings.terms.stopwords, language))),
        _normalizer(settings.terms.normalize, language),
    )


def _stopwords(setting: bool | tuple[str, ...] | str, language: str) -> set[str]:
    if isinstance(setting, bool):
        return languages.builtin_stopwords(language) if setting else set()
    if isinstance(setting, tuple):
        return {word.strip() for word in setting}
    try:
        return set(Path(setting).read_text(encoding="utf-8-sig").split())
    except OSError as error:
        raise UserError(f"`terms.stopwords`: cannot read {setting}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise UserError(f"`terms.stopwords`: {setting} is not UTF-8. Save it as UTF-8.") from None


def _normalizer(setting: str, language: str) -> Literal["none", "stem", "lemma"]:
    if setting == "stem":
        languages.require(language, languages.stemmer_languages(), "stemmer", "Use `auto`")
        return "stem"
    if setting == "lemma":
        languages.require(language, languages.lemmatizer_languages(), "lemmatizer", "Use `auto`")
        return "lemma"
    if setting == "auto" and language in languages.stemmer_languages():
        return "stem"
    if setting == "auto" and language in languages.lemmatizer_languages():
        return "lemma"
    return "none"
