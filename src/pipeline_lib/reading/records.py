"""Reads JSON Lines and JSON. Numbers keep their spelling, so the labels 1 and 1.0 stay two."""

import itertools
import json
from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa
import pyarrow.json as arrow_json

from pipeline_lib.errors import UserError
from pipeline_lib.reading.account import Batch, Reading, Source
from pipeline_lib.reading.columns import (
    HEAD_ROWS,
    Places,
    find_places,
    fold,
    missing_column,
    wanted_names,
)
from pipeline_lib.reading.decoding import Chunk, read_chunks
from pipeline_lib.reading.dialects import split_lines

Record = dict[str, Any]
BATCH_RECORDS = 1 << 14
STRING = pa.large_string()
# What Arrow can parse with no change of spelling. Anything else is left to the standard library.
EXACT_TYPES = {str: STRING, type(None): STRING, int: pa.int64(), bool: pa.bool_()}

# NaN is how pandas and Python write a missing value.
_decoder = json.JSONDecoder(
    parse_float=str, parse_int=str, parse_constant=lambda _: None, strict=False
)


def read_json(source: Source, reading: Reading) -> Iterator[Batch]:
    chunks, by_line = _open_json(source, reading)
    if by_line:
        yield from _read_lines(chunks, source, reading)
    elif records := _parse_whole(chunks, source, reading):
        names = _keys(records)
        places = find_places(names, source.file, reading)
        for start in range(0, len(records), BATCH_RECORDS):
            yield _to_batch(records[start : start + BATCH_RECORDS], names, places, source, reading)


def first_records(source: Source, reading: Reading, most: int) -> list[Record]:
    chunks, by_line = _open_json(source, reading)
    if not by_line:
        return _parse_whole(chunks, source, reading)[:most]
    return list(itertools.islice(_parse_lines(next(chunks), source, reading), most))


def _open_json(source: Source, reading: Reading) -> tuple[Iterator[Chunk], bool]:
    """The file's chunks, and whether it has a record per line, which its extension may belie."""
    chunks = read_chunks(source, reading, "JSON Lines would hold each record on its own line. ")
    first = next(chunks, Chunk(b"", 1, True))
    lines = list(itertools.islice(filter(str.strip, split_lines(first.data)), 2))
    by_line = len(lines) == 2 and lines[0].strip().endswith("}") and lines[1].lstrip()[0] == "{"
    by_line = by_line or (source.file.format == "jsonl" and not "".join(lines).startswith("["))
    return itertools.chain([first], chunks), by_line


def _read_lines(chunks: Iterable[Chunk], source: Source, reading: Reading) -> Iterator[Batch]:
    places, names, unseen = None, [], set()
    for chunk in chunks:
        head = list(itertools.islice(_parse_lines(chunk, source, reading), HEAD_ROWS))
        if not head:
            continue
        if places is None:
            names = _keys(head)
            if _absent(names, reading):
                names = _keys(_parse_lines(chunk, source, reading))
            # Records may omit a key, so one that the first chunk lacks can still come.
            label = reading.corpus.label
            unseen = set() if chunk.last else {label} & _absent(names, reading)
            places = find_places(names + [str(key) for key in unseen], source.file, reading)
        keys = names + [str(key) for key in unseen]
        batch = _parse_regular(chunk, keys, places) or _to_batch(
            list(_parse_lines(chunk, source, reading)), keys, places, source, reading
        )
        if unseen and batch.label.null_count < len(batch.label):
            names, unseen = keys, set()
        yield batch
    if unseen and source.file.label is None:
        reading.label_problem = missing_column(str(label), "corpus.label", names, source.file)


def _absent(names: list[str], reading: Reading) -> set[str]:
    return {name for name in wanted_names(reading) if fold(name) not in map(fold, names)}


def _keys(records: Iterable[Record]) -> list[str]:
    return list(dict.fromkeys(itertools.chain.from_iterable(records)))


def _parse_regular(chunk: Chunk, names: list[str], places: Places) -> Batch | None:
    """The chunk through Arrow, if each column keeps the simple type of its first value."""
    try:
        first = json.loads(next(filter(str.strip, split_lines(chunk.data))))
        values = {names[place]: first.get(names[place]) for place in places.used}
        types = {
            name: pa.list_(STRING) if isinstance(value, list) else EXACT_TYPES[type(value)]
            for name, value in values.items()
        }
        table = arrow_json.read_json(
            pa.BufferReader(chunk.data),
            arrow_json.ReadOptions(use_threads=False, block_size=len(chunk.data) + 1),
            arrow_json.ParseOptions(
                explicit_schema=pa.schema(types), unexpected_field_behavior="ignore"
            ),
        )
        table.validate(full=True)
    except (ValueError, KeyError, AttributeError):
        return None
    return places.batch(lambda place: table[names[place]])


def _parse_lines(chunk: Chunk, source: Source, reading: Reading) -> Iterator[Record]:
    for line, text in enumerate(split_lines(chunk.data), start=chunk.line):
        if not text.isspace():
            yield _as_record(_parse(text.rstrip("\r\n"), line, source), source, reading, line)


def _parse(text: str, line: int, source: Source) -> Any:
    try:
        return _decoder.decode(text)
    except json.JSONDecodeError as error:
        raise UserError(
            f"{source.file.path}, line {line + error.lineno - 1:,}, character {error.colno:,}: "
            f"not valid JSON ({error.msg}). Mend it, or check `corpus.format`: jsonl has a record "
            "per line, json one array of them."
        ) from None
    except RecursionError:
        raise UserError(f"{source.file.path}, line {line:,}: nested too deeply to read.") from None


def _as_record(value: Any, source: Source, reading: Reading, line: int | None = None) -> Record:
    if isinstance(value, dict):
        return value
    if isinstance(value, str):
        return {str(reading.corpus.text[0]): value}
    raise UserError(
        f"{source.file.path}{f', line {line:,}' if line else ''}: a record must be an object such "
        f'as {{"text": "...", "label": "..."}}, not {str(value)[:40]}. Check `corpus.format`.'
    )


def _parse_whole(chunks: Iterable[Chunk], source: Source, reading: Reading) -> list[Record]:
    text = "".join(chunk.data.decode() for chunk in chunks)
    value = _parse(text, 1, source) if text.strip() else []
    if isinstance(value, dict):
        value = _unwrap(value)
    return [
        _as_record(item, source, reading)
        for item in (value if isinstance(value, list) else [value])
    ]


def _unwrap(top: Record) -> list[Any]:
    """The records in an object: its one array of them, its columns, or itself."""
    values = list(top.values())
    arrays = [v for v in values if isinstance(v, list) and v and isinstance(v[0], dict)]
    if len(arrays) == 1:
        return arrays[0]
    if values and all(isinstance(v, list) and len(v) == len(values[0]) for v in values):
        return [dict(zip(top, row, strict=True)) for row in zip(*values, strict=True)]
    if values and all(isinstance(v, dict) and all(map(str.isdigit, v)) for v in values):
        return [{name: top[name].get(row) for name in top} for row in _keys(values)]
    return [top]


def _to_batch(
    records: list[Record], names: list[str], places: Places, source: Source, reading: Reading
) -> Batch:
    def column(place: int) -> Any:
        values = [record.get(names[place]) for record in records]
        kinds = set(map(type, values))
        if kinds <= {str, type(None)}:
            try:
                return pa.array(values, STRING)
            except UnicodeEncodeError:
                pass
        if list not in kinds:
            return pa.array([spell(value, place) for value in values], STRING)
        lists = (value if isinstance(value, list) else [value] for value in values)
        return pa.array([[spell(item, place) for item in row] for row in lists], pa.list_(STRING))

    def spell(value: Any, place: int) -> str | None:
        if isinstance(value, dict | list):
            raise UserError(
                f"{source.file.path}: `{names[place]}` holds {str(value)[:40]}, which is neither "
                "text nor a list of texts. Name another column."
            )
        if not isinstance(value, str):
            return None if value is None else json.dumps(value)
        # An escape can spell half a character, as in a post cut off inside an emoji.
        whole = value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        reading.count("replaced", whole.count("\ufffd") - value.count("\ufffd"), source.file.name)
        return whole

    return places.batch(column)
