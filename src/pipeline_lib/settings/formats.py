"""Tells a file's format from the settings, its extension and, for plain text, its first line."""

import importlib
import re
from collections.abc import Callable
from typing import BinaryIO

from pipeline_lib.errors import UserError
from pipeline_lib.settings.corpus import Corpus

Opener = Callable[[], BinaryIO]

COMPRESSIONS = {"gz": "gzip", "bz2": "bz2", "xz": "lzma"}
TABLES = {
    "csv": "csv", "tsv": "csv", "tab": "csv", "psv": "csv",
    "xlsx": "excel", "xlsm": "excel", "xlsb": "excel", "xls": "excel", "ods": "excel",
    "jsonl": "jsonl", "ndjson": "jsonl", "json": "json", "parquet": "parquet", "pq": "parquet",
}  # fmt: skip
ARCHIVES = {"zip", "tar", "tgz", "tbz2", "txz"}
PLAIN = {"txt", "text", "md"}
FASTTEXT_LABEL = "__label__"


class UnknownFormat(UserError):
    """A file whose format only a setting can tell."""


def split_name(name: str) -> tuple[str, str]:
    """A file's stem and its extension in lower case, both without a compression's suffix."""
    stem, _, extension = name.rpartition("/")[2].rpartition(".")
    if not stem:
        return extension, ""
    return split_name(stem) if extension.lower() in COMPRESSIONS else (stem, extension.lower())


def compression_of(name: str) -> str | None:
    """The standard library's module that unpacks the file."""
    return COMPRESSIONS.get(name.rpartition(".")[2].lower()) if "." in name else None


def opener_of(path: str) -> Opener:
    return lambda: open(path, "rb", buffering=0)


def unpacked(stream: BinaryIO, name: str) -> BinaryIO:
    module = compression_of(name)
    return importlib.import_module(module).open(stream) if module else stream


def format_of(path: str, opener: Opener | None, corpus: Corpus) -> str:
    """The format of a file that the config names. With no `opener`, by its name alone."""
    extension = split_name(path)[1]
    if extension in ARCHIVES:
        return "archive"
    found = corpus.format or TABLES.get(extension) or plain_format(path, opener, corpus)
    if found or extension in PLAIN:
        return found or "lines"
    raise UnknownFormat(
        f"The name of {path} does not tell its format. Set `corpus.format` to csv (any "
        "separator), excel, jsonl, json, parquet, fasttext, lines (a document per line) or files "
        "(a document per file), or let `lexmill init` look at it."
    )


def plain_format(path: str, opener: Opener | None, corpus: Corpus) -> str | None:
    """`fasttext` or `csv`, where a text file's first line or the settings show that it is one."""
    line = _first_line(path, opener, corpus.encoding) if opener else ""
    if FASTTEXT_LABEL in line:
        return "fasttext"
    cells = [cell.strip(" \"'").casefold() for cell in re.split("[,;\t|]", line)]
    named = all(str(column).casefold() in cells for column in (*corpus.text, corpus.label))
    numbered = isinstance(corpus.text[0], int)
    return "csv" if named or numbered or corpus.separator or not corpus.header else None


def _first_line(path: str, opener: Opener, encoding: str) -> str:
    try:
        with opener() as stream:
            start = unpacked(stream, path).read(4096)
    except Exception:
        # Each decompressor has errors of its own. The reader meets the same one, and words it.
        return ""
    return next(iter(start.decode(encoding, "replace").lstrip("\ufeff \t\r\n").splitlines()), "")


def printable(name: str) -> str:
    """A file's name with any bytes that are not UTF-8 spelled out, so that it can be stored."""
    if name.isascii():
        return name
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")
