"""Gives each of our tokens a part of speech and a lemma, with spaCy.

spaCy reads the running text with its own tokenizer, on which it was trained. Each of our tokens
takes the tag of the spaCy token in which it starts, so tagging never changes what a token is.
"""

import os
import threading
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa

from pipeline_lib.core.arrays import Array, Strings, as_strings, offsets_of
from pipeline_lib.core.parallel import fork_map
from pipeline_lib.core.progress import Progress
from pipeline_lib.core.tokens import SENTENCE
from pipeline_lib.errors import UserError
from pipeline_lib.settings.resources import find_tagger
from pipeline_lib.settings.text import TAGS, Scanning
from pipeline_lib.text.spans import Spans, bytes_of, find_spans
from pipeline_lib.text.spelling import FIELD
from pipeline_lib.text.vocabulary import Vocabulary

# spaCy's memory grows with a text, so a long one goes in pieces, of whole sentences if it can.
PIECE_TOKENS = 500
LONGEST_PIECE = 2000
BATCH_TOKENS = 2000
UNUSED = ["parser", "senter", "ner", "entity_ruler", "textcat", "textcat_multilabel"]
# Each block takes every core, and a model is not safe to share among threads.
_ONE_BLOCK_AT_A_TIME = threading.Lock()


def tag_texts(texts: Strings, scanning: Scanning, meter: Progress | None = None) -> Spans:
    """The tokens, each spelled as its word, its tag and its lemma with FIELD between them."""
    spans = find_spans(as_strings(pl.Series(texts).str.normalize("NFC")), scanning)
    firsts = _first_tokens(spans)
    batches = np.flatnonzero(np.diff(firsts[:-1] // BATCH_TOKENS, prepend=-1, append=-1))
    runs = [firsts[start : stop + 1] for start, stop in pairwise(batches)]
    notes = [as_strings([])]
    with _ONE_BLOCK_AT_A_TIME:
        model = _load(scanning)
        for distinct, places in fork_map(lambda run: _tag_pieces(model, spans, run), runs):
            notes.append(as_strings(distinct).take(places))
            if meter:
                meter.advance(texts.nbytes * len(places) / len(spans.starts))
    vocabulary = Vocabulary()
    ids = spans.number(vocabulary).ids
    words = pl.Series(vocabulary.words().take(ids)) + pl.Series(pa.concat_arrays(notes))
    data, edges = bytes_of(as_strings(words))
    starts, ends = edges[:-1].astype(np.int32), edges[1:].astype(np.int32)
    return Spans(data, edges[spans.offsets], starts, ends, spans.breaks, spans.offsets)


@cache
def _load(scanning: Scanning) -> Any:
    """The model from its path if it still lies there, else by its name."""
    path, name = scanning.tagger_path, str(scanning.tagger)
    tagger = find_tagger(path if path and os.path.isdir(path) else name)
    if tagger.version != scanning.tagger_version:
        raise UserError(
            f"This needs the spaCy model {name} {scanning.tagger_version}, but found version "
            f"{tagger.version}. Install it with `python -m spacy download --direct "
            f"{name}-{scanning.tagger_version}`, or train again."
        )
    import spacy

    try:
        model = spacy.load(tagger.folder, exclude=UNUSED)
    except (OSError, ValueError, ImportError) as error:
        reason = str(error).strip().split("\n")[0]
        raise UserError(f"spaCy cannot load the model in {tagger.folder}: {reason}") from None
    if not model("a").has_annotation("POS"):
        raise UserError(f"The spaCy model {name} gives no parts of speech. Change `terms.tagger`.")
    # The limit guards the parser's memory, and the parser is left out.
    model.max_length = 1 << 31
    return model


def _first_tokens(spans: Spans) -> Array:
    """The first token of each piece, then the number of tokens. Other texts move no cut."""
    total = len(spans.starts)
    places = np.arange(total) - np.repeat(spans.offsets[:-1], np.diff(spans.offsets))
    cuts = np.flatnonzero((spans.breaks == SENTENCE) | (places % LONGEST_PIECE == 0))
    moved_on = np.diff(places[cuts] // PIECE_TOKENS, prepend=0) > 0
    return np.append(cuts[(places[cuts] == 0) | moved_on], total)


def _tag_pieces(model: Any, spans: Spans, firsts: Array) -> tuple[list[str], Array]:
    """The distinct notes (FIELD, tag, FIELD, lemma), and each token's place among them.

    There is no lemma where spaCy's token is not ours. This runs in a forked process, so it stays
    clear of Arrow and polars, whose threads do not survive a fork.
    """
    from spacy.parts_of_speech import NAMES

    pieces = [_piece(spans, first, stop) for first, stop in pairwise(firsts)]
    documents = model.pipe([text for text, _, _ in pieces], batch_size=len(pieces))
    found = []
    for document, (_, starts, ends) in zip(documents, pieces, strict=True):
        table = document.to_array(["IDX", "LENGTH", "POS", "LEMMA"])
        own = table[np.maximum(table[:, 0].astype(np.int64).searchsorted(starts, "right") - 1, 0)]
        own[(own[:, 0] != starts) | (own[:, 1] != ends - starts), 3] = 0
        found.append(own[:, 2:])
    distinct, inverse = np.unique(np.concatenate(found), axis=0, return_inverse=True)
    notes = [
        FIELD.join(("", NAMES[tag] if NAMES[tag] in TAGS else "X", model.vocab.strings[lemma]))
        for tag, lemma in distinct.tolist()
    ]
    return notes, inverse.ravel()


def _piece(spans: Spans, first: int, stop: int) -> tuple[str, Array, Array]:
    """The text around a run of tokens, and their starts and ends in it, in characters.

    Each run of blanks becomes one space: spaCy makes a token of any other, which misleads it.
    """
    text = spans.offsets.searchsorted(first, "right") - 1
    low = spans.bounds[text] if first == spans.offsets[text] else spans.starts[first]
    high = spans.bounds[text + 1] if stop == spans.offsets[text + 1] else spans.starts[stop]
    data = np.maximum(spans.data[low:high], ord(" "))
    blank = data == ord(" ")
    kept = ~(blank & np.append(True, blank[:-1]))
    characters = offsets_of(kept & (data & 0xC0 != 0x80))
    starts, ends = (characters[edges[first:stop] - low] for edges in (spans.starts, spans.ends))
    return data[kept].tobytes().decode() or " ", starts, ends
