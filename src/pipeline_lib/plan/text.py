"""Plans the stages from documents to terms."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from pipeline_lib.cache.jobs import Job
from pipeline_lib.errors import UserError
from pipeline_lib.plan.fingerprints import library_version
from pipeline_lib.plan.graph import Graph, Parents
from pipeline_lib.plan.reading import plan_documents
from pipeline_lib.plan.shards import count_parts, part_of
from pipeline_lib.plan.word_lists import read_thesaurus, read_words
from pipeline_lib.settings import languages
from pipeline_lib.settings.resources import default_tagger, find_tagger, find_wordnet
from pipeline_lib.settings.run import Settings
from pipeline_lib.settings.text import Mapping, Scanning


def plan_terms(graph: Graph, settings: Settings) -> Parents:
    """The `tokens` and `terms` jobs, whose entries together are a `TermCorpus`."""
    text = (settings.tokens, settings.terms, _is_tagged(settings))
    shared = ("terms", settings.corpus, settings.split.column, *text)
    if shared not in graph.memo:
        tokens = _plan_tokens(graph, settings)
        mapping = resolve_mapping(settings)
        how: dict[str, Any] = {"mapping": mapping}
        if mapping.wordnet:
            how["content"] = _hash_files(graph, Path(mapping.wordnet))
        terms = graph.add("terms", "Mapping words to terms", how, {"tokens": tokens})
        graph.memo[shared] = {"tokens": tokens, "terms": terms}
    found: Parents = graph.memo[shared]
    return found


def _plan_tokens(graph: Graph, settings: Settings) -> list[Job]:
    scanning = resolve_scanning(settings)
    stage, verb = ("tags", "Tagging") if scanning.tagger else ("tokens", "Tokenizing")
    how: dict[str, Any] = {"scanning": scanning}
    if scanning.tagger:
        model = find_tagger(scanning.tagger_path or scanning.tagger).folder
        how |= {"content": _hash_files(graph, model), "spacy": library_version("spacy")}
    documents = plan_documents(graph, settings)
    counts = count_parts(documents, settings.corpus.shards)
    jobs: list[Job] = []
    for source, parts in zip(documents, counts, strict=True):
        for part in range(parts):
            title = verb + part_of(len(jobs) + 1, sum(counts))
            shard = how | {"part": part, "parts": parts}
            size = source.corpus_bytes // parts
            jobs.append(graph.add(stage, title, shard, {"documents": source}, None, size))
    return jobs


def _hash_files(graph: Graph, place: Path) -> list[str]:
    files = [path for path in (place, *sorted(place.rglob("*"))) if path.is_file()]
    return [graph.hashes.describe(str(path))[0] for path in files]


def finds_phrases(settings: Settings) -> bool:
    return settings.phrases.score != "none" or settings.task == "collocations"


def _is_tagged(settings: Settings) -> bool:
    return bool(settings.terms.pos or (settings.phrases.patterns and finds_phrases(settings)))


def resolve_scanning(settings: Settings) -> Scanning:
    language = languages.base_language(settings.corpus.language)
    tokens = settings.tokens
    scanning = Scanning(tokens.punctuation, tokens.pattern, language in languages.ELIDING)
    if not _is_tagged(settings):
        return scanning
    source = settings.terms.tagger or default_tagger(language)
    tagger = find_tagger(source)
    if languages.base_language(tagger.language) not in (language, "xx"):
        raise UserError(
            f"The spaCy model `{tagger.name}` is for language `{tagger.language}`, but "
            f"`corpus.language` is `{language}`. Change that, or `terms.tagger`."
        )
    path = source if os.path.isabs(source) else None
    name = tagger.name if path else source
    return replace(scanning, tagger=name, tagger_version=tagger.version, tagger_path=path)


def resolve_mapping(settings: Settings) -> Mapping:
    language = languages.base_language(settings.corpus.language)
    terms = settings.terms
    mapping = Mapping(
        language,
        settings.tokens.lowercase,
        settings.tokens.numbers,
        tuple(sorted(_stopwords(terms.stopwords, language))),
        _normalizer(terms.normalize, language, _is_tagged(settings)),
        _is_tagged(settings),
        () if not terms.pos or "all" in terms.pos else tuple(sorted(set(terms.pos))),
    )
    beside = terms.hypernym_mode == "beside"
    if terms.thesaurus:
        entries = read_thesaurus(terms.thesaurus, max(terms.hypernyms, 1))
        return replace(mapping, beside=beside, thesaurus=entries)
    if terms.hypernyms:
        languages.require(language, {"en"}, "WordNet", "Give `terms.thesaurus` a file")
        wordnet = str(find_wordnet(terms.wordnet))
        return replace(mapping, beside=beside, hypernyms=terms.hypernyms, wordnet=wordnet)
    return mapping


def _stopwords(setting: bool | tuple[str, ...] | str, language: str) -> set[str]:
    if isinstance(setting, bool):
        return languages.builtin_stopwords(language) if setting else set()
    return read_words(setting, "terms.stopwords")


def _normalizer(setting: str, language: str, tagged: bool) -> Literal["none", "stem", "lemma"]:
    if setting == "stem":
        languages.require(language, languages.stemmer_languages(), "stemmer", "Use `auto`")
        return "stem"
    if setting == "lemma":
        if not tagged:
            available = languages.lemmatizer_languages()
            languages.require(language, available, "lemmatizer", "Use `auto`")
        return "lemma"
    if setting == "auto" and language in languages.stemmer_languages():
        return "stem"
    if setting == "auto" and language in languages.lemmatizer_languages():
        return "lemma"
    return "none"
