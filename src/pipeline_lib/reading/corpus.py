"""Reads files into the document table."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl
import pyarrow.parquet as pq

from pipeline_lib.core.arrays import BlockWriter
from pipeline_lib.core.documents import BLOCK_BYTES, SCHEMA
from pipeline_lib.settings.corpus import Column, Corpus, SourceFile


def write_documents(
    files: Sequence[SourceFile], corpus: Corpus, split_column: Column | None, entry: Path
) -> None:
    """Writes `documents.parquet` and the account of the reading, `reading.json`."""
    account = {"rows": 0, "multi_label": False, "label_problem": None, "notes": []}
    with BlockWriter(entry / "documents.parquet") as writer:
        for frame in _frames(files, corpus, split_column, account):
            frame = frame.with_columns(digest=pl.col("text").hash())
            block = (pl.col("text").str.len_bytes().cast(pl.Int64).cum_sum() // BLOCK_BYTES).alias(
                "b"
            )
            for part in frame.with_columns(block).partition_by("b"):
                table = part.select(SCHEMA.names).to_arrow().cast(SCHEMA)
                writer.write(**{name: table[name] for name in SCHEMA.names})
            account["rows"] += len(frame)
    (entry / "reading.json").write_text(json.dumps(account))


def _frames(files, corpus, split_column, account) -> Iterator[pl.DataFrame]:
    if files[0].format == "files":
        yield pl.DataFrame(
            {
                "id": [file.name for file in files],
                "text": [Path(file.path).read_text(corpus.encoding) for file in files],
                "labels": [[file.label] for file in files],
                "side": pl.Series([file.side for file in files], dtype=pl.String),
            }
        )
        return
    for file in files:
        if file.format == "parquet":
            frames = map(pl.DataFrame, pq.ParquetFile(file.path).iter_batches(4096))
        else:
            frames = [pl.read_csv(file.path, infer_schema=False)]
        row = 1
        for frame in frames:
            if corpus.label not in frame.columns:
                account["label_problem"] = f"{file.name} has no column `{corpus.label}`."
                labels = pl.lit([], pl.List(pl.String))
            elif frame[corpus.label].dtype == pl.List:
                account["multi_label"] = True
                labels = pl.col(corpus.label)
            else:
                labels = pl.concat_list(pl.col(corpus.label).cast(pl.String)).list.drop_nulls()
            yield frame.select(
                id=pl.lit(file.name + ":") + (pl.int_range(pl.len()) + row).cast(pl.String),
                text=pl.col(corpus.text[0]).fill_null(""),
                labels=labels,
                side=pl.col(split_column) if split_column else pl.lit(file.side, pl.String),
            )
            row += len(frame)
