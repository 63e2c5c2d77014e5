"""Turns a file's bytes into UTF-8 under `corpus.encoding`, in chunks of whole lines."""

import codecs
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from pipeline_lib.errors import UserError
from pipeline_lib.reading import account
from pipeline_lib.reading.account import Reading, Source
from pipeline_lib.settings.formats import compression_of


class Chunk(NamedTuple):
    data: bytes
    line: int
    """The number of its first line in the file."""
    last: bool


def read_raw(source: Source, reading: Reading) -> Iterator[bytes]:
    packed, total = compression_of(source.file.name), 0
    with source.open() as stream:
        while data := stream.read(account.CHUNK_BYTES):
            total += len(data)
            if packed:
                reading.check_unpacked(total, source.file.path)
            yield data


def read_chunks(source: Source, reading: Reading, advice: str = "") -> Iterator[Chunk]:
    """Valid UTF-8 with no byte-order mark. `advice` is for a line over the size limit."""
    corpus, path = reading.corpus, source.file.path
    utf8 = codecs.lookup(corpus.encoding).name in ("utf-8", "utf-8-sig")
    pieces = read_raw(source, reading) if utf8 else _transcode(source, reading)
    held: list[bytes | memoryview] = []
    line, piece = 1, next(pieces, b"")
    while piece:
        following = next(pieces, b"")
        # A carriage return at the very end may be half of a line end.
        end = (piece.rfind(b"\n") + 1 or piece.rfind(b"\r", 0, -1) + 1) if following else len(piece)
        if end:
            data, held = b"".join([*held, memoryview(piece)[:end]]), []
            if utf8 and not _is_utf8(data):
                data = decode(data, source, reading, line).encode()
            yield Chunk(data.removeprefix(codecs.BOM_UTF8), line, not following)
            line += count_lines(data)
        held.append(piece[end:])
        reading.check_document(sum(map(len, held)), f"{path}, line {line:,}", advice)
        piece = following


def count_lines(data: bytes) -> int:
    """How many lines end in `data`."""
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == 10)) or data.count(b"\r")


def decode(data: bytes, source: Source, reading: Reading, line: int = 1) -> str:
    """Whole characters as text."""
    encoding = reading.corpus.encoding
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        line = _allow(error, source, reading, line)
    text = data.decode(encoding, "replace")
    replaced = len(text) - len(data.decode(encoding, "ignore"))
    reading.count("replaced", replaced, f"{source.file.name}, line {line:,}")
    return text


def as_one_string(data: bytes) -> Any:
    """An Arrow array whose one string shares the memory of `data`."""
    offsets = pa.py_buffer(np.array([0, len(data)], np.int64))
    return pa.Array.from_buffers(pa.large_string(), 1, [None, offsets, pa.py_buffer(data)])


def _is_utf8(data: bytes) -> bool:
    try:
        as_one_string(data).validate(full=True)
    except pa.ArrowInvalid:
        return False
    return True


def _transcode(source: Source, reading: Reading) -> Iterator[bytes]:
    encoding = reading.corpus.encoding
    decoder, line = codecs.getincrementaldecoder(encoding)(), 1
    pieces = read_raw(source, reading)
    while True:
        data, state = next(pieces, b""), decoder.getstate()
        attempts = {}
        for errors in ("strict", "ignore", "replace"):
            decoder.errors = errors
            decoder.setstate(state)
            try:
                attempts[errors] = text = decoder.decode(data, final=not data)
            except UnicodeDecodeError as error:
                at = _allow(error, source, reading, line)
            except UnicodeError as error:
                raise UserError(
                    f"{source.file.path}, line 1: {error}. Check `corpus.encoding`."
                ) from None
            if "strict" in attempts:
                break
        else:
            replaced = len(text) - len(attempts["ignore"])
            reading.count("replaced", replaced, f"{source.file.name}, line {at:,}")
        if utf8 := text.encode(errors="replace"):
            yield utf8
            line += count_lines(utf8)
        if not data:
            return


def _allow(error: UnicodeDecodeError, source: Source, reading: Reading, line: int) -> int:
    """The line of the bad bytes, if they may be replaced."""
    encoding = reading.corpus.encoding
    line += count_lines(error.object[: error.start].decode(encoding, "replace").encode())
    reading.undecodable = reading.undecodable or (
        f"{source.file.path}, line {line:,}: the byte 0x{error.object[error.start]:02X} is not "
        f"valid {encoding}. Set `corpus.encoding` to the file's encoding (Western text is often "
        "cp1252 or latin-1, Excel's Unicode text is utf-16), or set "
        "`corpus.encoding_errors: replace`."
    )
    if reading.corpus.encoding_errors == "stop":
        raise UserError(reading.undecodable)
    return line
