"""hyperhyper's PPMI and SVD from ready tokens to a saved file: TOKENS OUTPUT DIM."""

import sys
import tempfile
from collections import Counter

import hyperhyper


def split(lines):
    return [line.split() for line in lines]


def main(tokens, output, dim):
    with open(tokens, encoding="utf-8") as file:
        texts = split(file)
    # Its own filter counts documents, not occurrences.
    counts = Counter(word for text in texts for word in text)
    frequent = [word for word, count in counts.most_common() if count >= 5]
    vocabulary = hyperhyper.Vocab()
    vocabulary.add_documents([word] for word in frequent)
    corpus = hyperhyper.Corpus(vocabulary, split, texts=texts)
    with tempfile.TemporaryDirectory() as folder, hyperhyper.Bunch(folder, corpus) as bunch:
        vectors = bunch.svd(
            dim=int(dim), eig=0.25, window=5, subsample=None, keyed_vectors=True, evaluate=False
        )
    vectors.save_word2vec_format(output, binary=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
