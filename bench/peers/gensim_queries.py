"""Loads vectors with gensim, then tests or queries them: VECTORS ACTION ARGUMENT..."""

import sys

from gensim.models import KeyedVectors

path, action, *arguments = sys.argv[1:]
if path.endswith(".kv"):
    vectors = KeyedVectors.load(path, mmap="r")
else:
    vectors = KeyedVectors.load_word2vec_format(path, binary=path.endswith(".bin"))

if action == "save":
    vectors.save(arguments[0])
elif action == "test":
    *pairs, analogies = arguments
    scores = [vectors.evaluate_word_pairs(file)[1].statistic for file in pairs]
    scores.append(vectors.evaluate_word_analogies(analogies, restrict_vocab=30_000)[0])
    print(" / ".join(f"{score:.3f}" for score in scores))
elif action == "similar":
    print(vectors.most_similar(arguments[0])[0][0])
elif action == "analogy":
    print(vectors.most_similar(arguments[::2], arguments[1:2])[0][0])
elif action == "many":
    print(len([vectors.most_similar(word) for word in vectors.index_to_key[: int(arguments[0])]]))
