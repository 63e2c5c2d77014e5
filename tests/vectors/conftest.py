import numpy as np
import pytest

from pipeline_lib.core.arrays import as_strings, offsets_of
from pipeline_lib.core.tokens import GAP, JOINED, SENTENCE, Tokens
from pipeline_lib.vectors.stream import Source


def _source(documents, per_block=50):
    """Documents of words between spaces. A leading `^` starts a sentence, and `_` is a gap."""
    documents = [document.split() for document in documents]
    terms = sorted({word.lstrip("^") for words in documents for word in words} - {"_"})
    ids = {term: number for number, term in enumerate(terms)} | {"_": GAP}
    blocks = []
    for start in range(0, len(documents), per_block):
        own = documents[start : start + per_block]
        words = [word for document in own for word in document]
        blocks.append(
            Tokens(
                np.array([ids[word.lstrip("^")] for word in words], np.int32),
                np.array([SENTENCE if word[0] == "^" else JOINED for word in words], np.uint8),
                offsets_of(np.array([len(document) for document in own])),
            )
        )
    return Source(as_strings(terms), lambda: blocks)


@pytest.fixture(scope="session")
def source_of():
    return _source


@pytest.fixture(scope="session")
def topics():
    """Each document draws on one of ten topics of 30 words, and a word's name tells its topic."""
    random = np.random.default_rng(0)
    chances = 1 / np.arange(2, 32)
    return [
        " ".join(f"t{topic}w{word}" for word in random.choice(30, 40, p=chances / chances.sum()))
        for topic in random.integers(10, size=1500)
    ]
