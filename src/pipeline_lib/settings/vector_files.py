"""Tells the layout of a file of pretrained vectors from its first lines."""

import gzip
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from io import BufferedIOBase

from pipeline_lib.errors import UserError

LONGEST_LINE = 1 << 20


@dataclass(frozen=True)
class Layout:
    dim: int
    count: int | None
    """What word2vec's header promises. GloVe's files have no header."""
    binary: bool


@contextmanager
def open_vectors(path: str) -> Iterator[tuple[BufferedIOBase, Layout]]:
    """The file at its first vector."""
    try:
        with gzip.open(path) if path.endswith(".gz") else open(path, "rb") as file:
            yield file, _read_layout(file, path)
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise UserError(f"Cannot read the vectors {path}: {reason}.") from None


def _read_layout(file: BufferedIOBase, path: str) -> Layout:
    if file.read(3) != b"\xef\xbb\xbf":
        file.seek(0)
    start = file.tell()
    first = file.readline(LONGEST_LINE).split()
    if len(first) == 2 and all(cell.isdigit() and int(cell) for cell in first):
        start = file.tell()
        second = file.readline(LONGEST_LINE).split()
        file.seek(start)
        dim = int(first[1])
        # Raw floats may start with a digit and a line break, but not with several numbers.
        return Layout(dim, int(first[0]), binary=not _are_numbers(second[1:][-dim:], min(dim, 2)))
    if not _are_numbers(first[1:], 1):
        raise UserError(
            f"{path} is not in word2vec's or GloVe's format: "
            "its first line must hold two counts, or a word and its numbers."
        )
    file.seek(start)
    return Layout(len(first) - 1, None, binary=False)


def _are_numbers(cells: list[bytes], fewest: int) -> bool:
    try:
        return len([float(cell) for cell in cells]) >= fewest
    except ValueError:
        return False
