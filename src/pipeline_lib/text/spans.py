"""Tokens as spans of bytes, found by the scanner or by the user's pattern."""

from dataclasses import dataclass

import numpy as np

from pipeline_lib.core.arrays import Array, Strings, as_strings, offsets_of
from pipeline_lib.core.tokens import CLAUSE, JOINED, SENTENCE, Tokens
from pipeline_lib.errors import UserError
from pipeline_lib.settings.text import Scanning
from pipeline_lib.text.scanner import character_kinds, scan
from pipeline_lib.text.vocabulary import PADDING, Vocabulary, eights_of

EDGE = "\x1e"


@dataclass(frozen=True)
class Spans:
    """Tokens before they are numbered."""

    data: Array
    bounds: Array
    """Where each text starts in `data`, and where the last one ends."""
    starts: Array
    ends: Array
    breaks: Array
    offsets: Array

    def number(self, vocabulary: Vocabulary) -> Tokens:
        return Tokens(vocabulary.add(self.data, self.starts, self.ends), self.breaks, self.offsets)


def find_spans(texts: Strings, scanning: Scanning) -> Spans:
    if scanning.pattern is not None:
        return _match_pattern(texts, scanning.pattern)
    return _scan(*bytes_of(texts), scanning)


def bytes_of(strings: Strings) -> tuple[Array, Array]:
    """The strings' bytes, padded, and their offsets in them."""
    _, offset_buffer, data_buffer = strings.buffers()
    offsets = np.zeros(1, np.int64)
    if len(strings):
        offsets = np.frombuffer(offset_buffer, np.int64)[strings.offset :][: len(strings) + 1]
    data = np.frombuffer(data_buffer or b"", np.uint8)[offsets[0] : offsets[-1]]
    return np.concatenate([data, np.zeros(PADDING, np.uint8)]), offsets - offsets[0]


def _scan(data: Array, bounds: Array, scanning: Scanning) -> Spans:
    kinds = character_kinds(scanning.elision)
    levels = (JOINED, CLAUSE, SENTENCE)
    return Spans(
        data, bounds, *scan(data, eights_of(data), bounds, kinds, scanning.punctuation, levels)
    )


def _match_pattern(texts: Strings, pattern: str) -> Spans:
    marked, bounds = bytes_of(_mark_matches(texts, pattern))
    is_edge = marked == ord(EDGE)
    edges = np.flatnonzero(is_edge)
    data, bounds = marked[~is_edge], bounds - edges.searchsorted(bounds)
    starts, ends = (edges - np.arange(len(edges))).astype(np.int32).reshape(-1, 2).T
    starts, ends = starts[starts < ends], ends[starts < ends]
    offsets = starts.searchsorted(bounds).astype(np.int64)
    scanned = _scan(data, bounds, Scanning(punctuation=True))
    breaks = np.append(_breaks_before(starts, ends, scanned), np.uint8(0))
    breaks[offsets] = SENTENCE
    return Spans(data, bounds, starts, ends, breaks[:-1], offsets)


def _mark_matches(texts: Strings, pattern: str) -> Strings:
    """The texts with EDGE before and after each match. polars gives no positions of matches."""
    import polars as pl

    try:
        pl.Series([""]).str.contains(pattern)
    except pl.exceptions.ComputeError as error:
        reason = str(error).rpartition("error: ")[2].split("\n")[0].strip()
        raise UserError(f"`tokens.pattern` is not a usable regular expression: {reason}.") from None
    plain = pl.Series(texts).str.normalize("NFC").str.replace_all(r"[\x1e\x1f]", " ")
    # Without the group, polars would take a pattern of letters, and its replacement, literally.
    return as_strings(plain.str.replace_all(f"(?:{pattern})", f"{EDGE}${{0}}{EDGE}"))


def _breaks_before(starts: Array, ends: Array, scanned: Spans) -> Array:
    """What lies before each match, going by the scanner's words and punctuation in the same text.

    Whatever the pattern passes over, but for a lone hyphen, parts its neighbours.
    """
    previous = np.append(np.int32(0), ends)[:-1]
    first, own = scanned.starts.searchsorted(previous), scanned.starts.searchsorted(starts)
    hyphen = (starts == previous + 1) & (scanned.data[previous] == ord("-"))
    breaks = np.where((own > first) & ~hyphen, CLAUSE, JOINED).astype(np.uint8)
    sentences = offsets_of(scanned.breaks == SENTENCE)
    stop = np.minimum(own + 1, scanned.starts.searchsorted(ends))
    breaks[sentences[stop] > sentences[first]] = SENTENCE
    return breaks
