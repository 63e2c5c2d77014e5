import itertools

import numpy as np

from pipeline_lib.core import tokens
from pipeline_lib.core.arrays import offsets_of


def test_the_edges_of_blocks_do_not_follow_how_documents_were_stored(monkeypatch):
    monkeypatch.setattr(tokens, "BLOCK_TOKENS", 100)
    offsets = offsets_of(np.random.default_rng(0).choice([0, 1, 7, 30, 250], 60))
    whole = tokens.Tokens(np.arange(offsets[-1]), np.zeros(offsets[-1], np.uint8), offsets)

    def blocks(*edges):
        stored = [whole.between(*pair) for pair in itertools.pairwise((0, *edges, 60))]
        return [(b.ids.tolist(), b.offsets.tolist()) for b in tokens._even_blocks(stored)]

    assert len(blocks()) > 5
    assert [token for ids, _ in blocks() for token in ids] == whole.ids.tolist()
    assert blocks() == blocks(1, 2, 2, 31) == blocks(*range(60))
