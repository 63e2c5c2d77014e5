"""gensim's word2vec from ready tokens to a saved file: TOKENS OUTPUT METHOD DIM [hs]."""

import sys

from gensim.models import Word2Vec

tokens, output, method, dim, *hs = sys.argv[1:]
# `corpus_file` is gensim's fastest input: its workers read the file without the GIL.
model = Word2Vec(
    corpus_file=tokens,
    vector_size=int(dim),
    sg=int(method == "skipgram"),
    hs=int(bool(hs)),
    negative=0 if hs else 5,
    workers=2,
)
model.wv.save_word2vec_format(output, binary=True)
