"""Takes a few texts through the text stages, in this process."""

import json
from itertools import pairwise
from pathlib import Path

import polars as pl

from pipeline_lib.core.arrays import as_strings
from pipeline_lib.core.tokens import GAP, TermCorpus
from pipeline_lib.plan.text import resolve_mapping, resolve_scanning
from pipeline_lib.settings.experiments import resolve_config
from pipeline_lib.settings.loading import tidy
from pipeline_lib.text.terms import gather_terms, terms_of
from pipeline_lib.text.tokenize import tokenize_shard


def resolve(language="en", tokens=None, **terms):
    """The `Scanning` and `Mapping` of a config."""
    raw = {"corpus": {"path": "/corpus.csv", "language": language}, "tokens": tokens or {}}
    settings = resolve_config(tidy(raw | {"terms": terms}, [Path.cwd()])).runs[0].settings
    return resolve_scanning(settings), resolve_mapping(settings)


def spell(tokens, terms, ids=None):
    """Each document as a list of terms, without its gaps."""
    ids = (tokens.ids if ids is None else ids).tolist()
    terms = terms.to_pylist()
    return [[terms[id] for id in ids[a:b] if id != GAP] for a, b in pairwise(tokens.offsets)]


def terms(text, **settings):
    return spell(*terms_of(as_strings([text]), *resolve(**settings)))[0]


def store(folder, texts, shards=1, **settings):
    """The texts as a `TermCorpus` in `folder`."""
    scanning, mapping = resolve(**settings)
    entries = [folder / f"shard{number}" for number in range(shards)]
    for number, entry in enumerate(entries):
        entry.mkdir(parents=True)
        own = texts[len(texts) * number // shards : len(texts) * (number + 1) // shards]
        tokenize_shard([as_strings(own)] if own else [], scanning, entry)
    (folder / "terms").mkdir()
    gather_terms(entries, mapping, folder / "terms")
    return TermCorpus(tuple(entries), folder / "terms")


def documents(corpus):
    return [document for block in corpus.blocks() for document in spell(block, corpus.terms)]


def steps(corpus):
    return [tuple(row.values()) for row in json.loads((corpus.entry / "steps.json").read_bytes())]


def word_table(corpus):
    return pl.read_parquet(corpus.entry / "words.parquet")
