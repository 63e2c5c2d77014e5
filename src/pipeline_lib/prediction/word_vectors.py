"""Saved word vectors, with the steps that turned the corpus's words into their terms."""

import os
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa

from pipeline_lib.cache.entries import read_json
from pipeline_lib.core.arrays import Strings, as_strings
from pipeline_lib.core.embedding import Embedding
from pipeline_lib.errors import UserError
from pipeline_lib.settings.text import Mapping
from pipeline_lib.vectors.files import read_vectors
from pipeline_lib.vectors.lookup import Normalizer
from pipeline_lib.vectors.queries import WordVectors

FORMAT = 1
SIDECAR = "vectors.json"


def load_vectors(path: str | os.PathLike[str]) -> WordVectors:
    """Opens an experiment's folder, a `vectors.parquet`, or a word2vec or GloVe file."""
    file = Path(path)
    if file.is_dir():
        file /= "vectors.parquet"
        if not file.exists():
            raise UserError(
                f"{path} holds no vectors.parquet. Name the folder of a `task: embed` experiment, "
                "under results/experiments/."
            )
    embedding = (
        _read_table(file) if file.suffix == ".parquet" else read_vectors(str(file)).embedding
    )
    mapping = _read_mapping(file.with_name(SIDECAR)) if file.stem == "vectors" else None
    if mapping is None:
        return WordVectors(embedding)
    rewritten = mapping.normalize != "none" or bool(mapping.thesaurus)
    return WordVectors(embedding, partial(_normalize, mapping=mapping), rewritten)


def normalizer(mapping: dict[str, Any]) -> Normalizer:
    """`mapping` is the content of the terms stage's `mapping.json`."""
    return partial(_normalize, mapping=_as_mapping(mapping))


def _as_mapping(fields: dict[str, Any]) -> Mapping:
    frozen: dict[str, Any] = {
        key: tuple(item) for key, item in fields.items() if isinstance(item, list)
    }
    return Mapping(**fields | frozen)


def _normalize(phrases: Strings, mapping: Mapping) -> Strings:
    import polars as pl

    from pipeline_lib.text.words import map_words

    words = (
        pl.DataFrame({"word": phrases}).with_row_index().with_columns(pl.col("word").str.split(" "))
    )
    words = words.explode("word")
    terms = words.with_columns(term=map_words(words["word"], mapping))
    joined = pl.col("term").str.join(" ", ignore_nulls=False)
    return as_strings(terms.group_by("index", maintain_order=True).agg(joined)["term"])


def _read_table(file: Path) -> Embedding:
    try:
        return Embedding.load(file)
    except OSError as error:
        raise UserError(
            f"Cannot read the vectors {file}: {os.strerror(error.errno or 5)}."
        ) from None
    except (pa.ArrowException, LookupError, ValueError, AttributeError):
        raise UserError(f"{file} is not a table of vectors, with `term` and `vector`.") from None


def _read_mapping(sidecar: Path) -> Mapping | None:
    if not sidecar.exists():
        return None
    try:
        facts = read_json(sidecar)
        if facts["format"] == FORMAT:
            return _as_mapping(facts["mapping"]) if facts["mapping"] else None
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        raise UserError(f"{sidecar} is damaged. Run the workflow again.") from None
    raise UserError(
        f"{sidecar} has format {facts['format']}, and this lexmill reads format {FORMAT}. "
        "Use the version that wrote it, or run the workflow again."
    )
