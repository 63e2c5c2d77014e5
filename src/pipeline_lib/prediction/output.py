"""Writes blocks of predictions to the terminal, or to a file that appears whole or not at all."""

import os
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import BinaryIO

import polars as pl

from pipeline_lib.core.spreadsheets import safe_for_spreadsheets
from pipeline_lib.errors import UserError

Blocks = Iterable[pl.DataFrame]
LIST_SEPARATOR = ";"


def write_terminal(blocks: Blocks) -> None:
    """CSV in UTF-8, whatever the locale."""
    try:
        with open(1, "wb", closefd=False) as file:
            _write_csv(blocks, file)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise UserError(f"Cannot write the predictions: {error.strerror}.") from None


def _write_csv(blocks: Blocks, file: BinaryIO, separator: str = ",") -> None:
    """Lists of labels and of terms are joined, and contributions rounded."""
    for number, block in enumerate(blocks):
        if "contributions" in block.columns:
            rounded = pl.col("contributions").list.eval(pl.element().round_sig_figs(4))
            block = block.with_columns(rounded.cast(pl.List(pl.String)))
        block = block.with_columns(pl.col(pl.List(pl.String)).list.join(LIST_SEPARATOR))
        text = safe_for_spreadsheets(block).write_csv(
            separator=separator, include_header=not number
        )
        file.write(text.encode())
        file.flush()


def _write_jsonl(blocks: Blocks, file: BinaryIO) -> None:
    for block in blocks:
        file.write(block.write_ndjson().encode())


def _write_parquet(blocks: Blocks, file: BinaryIO) -> None:
    import pyarrow.parquet as pq

    tables = (block.to_arrow(compat_level=pl.CompatLevel.oldest()) for block in blocks)
    first = next(tables)
    with pq.ParquetWriter(file, first.schema) as writer:
        writer.write_table(first)
        for table in tables:
            writer.write_table(table)


WRITERS: dict[str, Callable[[Blocks, BinaryIO], None]] = {
    ".csv": _write_csv,
    ".tsv": partial(_write_csv, separator="\t"),
    ".jsonl": _write_jsonl,
    ".parquet": _write_parquet,
}


def check_output(path: Path, model: Path, inputs: Iterable[str]) -> None:
    """Refuses a path that would replace an input or damage the model."""
    if path.suffix.lower() not in WRITERS:
        raise UserError(f"--output {path} must end in one of {', '.join(WRITERS)}.")
    if model.resolve() in path.resolve().parents:
        raise UserError(f"--output {path} lies inside the model. Choose another folder.")
    if path.exists():
        if not path.is_file():
            raise UserError(f"--output {path} is not a file. Choose another name.")
        if any(os.path.exists(source) and path.samefile(source) for source in inputs):
            raise UserError(f"--output {path} is also an input. Choose another name.")


def write_file(blocks: Blocks, path: Path) -> None:
    """An earlier file of this name stays until the new one is complete."""
    target = path.resolve()
    partial_path = target.with_name(f".lexmill-{os.getpid()}.partial")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial_path.open("wb") as file:
                WRITERS[path.suffix.lower()](blocks, file)
            partial_path.replace(target)
        finally:
            partial_path.unlink(missing_ok=True)
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror or error}.") from None
