"""Ranked bigram collocations with gensim, from ready tokens: a sentence per line."""

import sys

from gensim.models.phrases import ENGLISH_CONNECTOR_WORDS, Phrases
from gensim.models.word2vec import LineSentence

phrases = Phrases(LineSentence(sys.argv[1]), min_count=5, connector_words=ENGLISH_CONNECTOR_WORDS)
ranked = sorted(phrases.export_phrases().items(), key=lambda item: -item[1])
print(f"{len(ranked):,} phrases")
