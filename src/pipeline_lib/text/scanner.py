"""Finds the tokens and sentence ends in UTF-8 text, in one pass at the same speed for any script.

A word is a run of letters, digits and marks. An apostrophe or underscore between two of them stays
inside it, as does a point or comma between two digits. In scripts written without spaces each
character, with its marks, is a token, and so is each emoji.
"""

import itertools
import unicodedata
from functools import cache

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from pipeline_lib.core.arrays import Array
from pipeline_lib.core.kernel import inlined, kernel

# Kinds of character. The first four continue a word.
LETTER, CAPITAL, DIGIT, MARK, ALONE, SPACE, NEWLINE, JOINER, HYPHEN, PAUSE, STOP, FULL_STOP = range(
    12
)

KIND_OF_CATEGORY = {
    "Lu": CAPITAL, "Lt": CAPITAL, "Ll": LETTER, "Lm": LETTER, "Lo": LETTER, "Nl": LETTER,
    "Nd": DIGIT, "No": DIGIT, "Mn": MARK, "Mc": MARK, "Me": MARK, "Cf": MARK,
    "Zs": SPACE, "Cc": SPACE, "Zl": NEWLINE, "Zp": NEWLINE,
}  # fmt: skip
UNSPACED = (
    (0x0E00, 0x0EFF),  # Thai, Lao
    (0x1000, 0x109F),  # Myanmar
    (0x1780, 0x17FF),  # Khmer
    (0x3005, 0x30FF),  # iteration marks, kana
    (0x31F0, 0x9FFF),  # Han
    (0xF900, 0xFAFF),
    (0xFF66, 0xFF9F),  # half-width kana
)
EMOJI = ((0x2600, 0x2767), (0x2B50, 0x2B55), (0x1F000, 0x1FAFF))
SPECIAL = {
    SPACE: "\u200b",
    NEWLINE: "\n\r\x0b\x0c\x85",
    JOINER: "_'\u2019\u02bc",
    HYPHEN: "-\u2010\u2011\u0f0b",
    STOP: ".!?\u2026\u061f",
    FULL_STOP: "\u3002\uff01\uff1f\u0964\u0965\u06d4\u1362\u104b\u17d4",
    MARK: "\U0001f3fb\U0001f3fc\U0001f3fd\U0001f3fe\U0001f3ff",
}
APOSTROPHES = "'\u2019\u02bc"


@cache
def character_kinds(elision: bool) -> Array:
    """The kind of every code point."""
    characters = np.arange(0x20000, dtype="<u4").tobytes().decode("utf-32-le", "surrogatepass")
    categories = map(unicodedata.category, characters)
    kinds = np.full(0x110000, PAUSE, np.uint8)
    kinds[:0x20000] = bytearray(map(KIND_OF_CATEGORY.get, categories, itertools.repeat(PAUSE)))
    for first, last in UNSPACED:
        block = kinds[first : last + 1]
        block[block == LETTER] = ALONE
    for first, last in (*EMOJI, (0x20000, 0x3FFFF)):
        kinds[first : last + 1] = ALONE
    kinds[0xE0000:0xE01F0] = MARK
    for kind, members in (*SPECIAL.items(), (HYPHEN, APOSTROPHES if elision else "")):
        kinds[[ord(character) for character in members]] = kind
    return kinds


@inlined
def _peek(data: Array, at: int, end: int, kinds: Array) -> tuple[int, int]:
    """The kind of the character at `at`, and where the next one starts."""
    if at >= end:
        return SPACE, at + 1
    lead = np.int64(data[at])
    if lead < 0x80:
        return kinds[lead], at + 1
    second = data[at + 1] & 0x3F
    if lead < 0xE0:
        return kinds[(lead & 0x1F) << 6 | second], at + 2
    third = data[at + 2] & 0x3F
    if lead < 0xF0:
        return kinds[(lead & 0x0F) << 12 | second << 6 | third], at + 3
    return kinds[(lead & 0x07) << 18 | second << 12 | third << 6 | data[at + 3] & 0x3F], at + 4


@inlined
def _ascii_letters(eight: np.uint64) -> int:
    """How many of eight bytes are ASCII letters before the first that is not, without a branch."""
    ones = np.uint64(0x0101010101010101)
    lower = (eight | ones * np.uint64(0x20)) & ones * np.uint64(0x7F)
    from_a, past_z = lower + ones * np.uint64(0x80 - 97), lower + ones * np.uint64(0x80 - 123)
    return np.int64(
        trailing_zeros((~from_a | past_z | eight) & ones * np.uint64(0x80)) >> np.uint64(3)
    )  # type: ignore[return-value]


@kernel
def scan(
    data: Array,
    eights: Array,
    texts: Array,
    kinds: Array,
    punctuation: bool,
    levels: tuple[int, int, int],
) -> tuple[Array, Array, Array, Array]:
    """The byte spans of tokens (starts, ends), their breaks, and each text's offset among them.

    `eights` is `data` read eight bytes at a time from each place on.
    `texts` holds the byte offsets of valid UTF-8 strings; `levels` is JOINED, CLAUSE, SENTENCE.
    """
    joined, clause, sentence = levels
    starts = np.empty(texts[-1] - texts[0], np.int32)
    ends = np.empty_like(starts)
    breaks = np.empty(len(starts), np.uint8)
    offsets = np.zeros(len(texts), np.int64)
    size = 0
    for text in range(len(texts) - 1):
        at, end = texts[text], texts[text + 1]
        # `stopped` is 1 after a stop that needs a space to end the sentence, 2 after any other.
        pending, stopped, newlines = sentence, 0, 0
        while at < end:
            start = at
            kind, at = _peek(data, at, end, kinds)
            if kind <= DIGIT:
                last = kind
                while True:
                    run = min(_ascii_letters(eights[at]), end - at)
                    at, last = at + run, LETTER if run else last
                    following, after = _peek(data, at, end, kinds)
                    if following > MARK:
                        if following == SPACE:
                            break
                        numeric = last == DIGIT and (data[at] == 46 or data[at] == 44)
                        if following != JOINER and not numeric:
                            break
                        following, after = _peek(data, after, end, kinds)
                        if following > DIGIT or (numeric and following != DIGIT):
                            break
                    last, at = following, after
            elif kind in (SPACE, NEWLINE):
                # CR LF is one line end.
                crlf = data[start] == 13 and at < end and data[at] == 10
                newlines += kind == NEWLINE and not crlf
                if stopped or newlines > 1:
                    pending = sentence
                continue
            elif kind == MARK:
                continue
            else:
                following, after = _peek(data, at, end, kinds)
                while following == MARK:
                    at = after
                    following, after = _peek(data, at, end, kinds)
            if kind <= ALONE or punctuation:
                # A line that goes on in lower case was only wrapped.
                if (newlines and kind == CAPITAL) or (stopped == 2 and kind <= ALONE):
                    pending = sentence
                starts[size], ends[size], breaks[size] = start, at, pending
                size += 1
                stopped = 0 if kind <= ALONE or pending == sentence else stopped
                pending, newlines = joined, 0
            elif kind != HYPHEN or following > ALONE or size == 0 or ends[size - 1] != start:
                # Only a hyphen that touches both words joins them. Any other is a dash.
                pending = max(pending, clause)
            if kind >= STOP:
                stopped = max(stopped, 1 + (kind == FULL_STOP))
            elif kind <= DIGIT and at < end and data[at] == 32:
                at += 1
        offsets[text + 1] = size
    return starts[:size], ends[:size], breaks[:size], offsets
