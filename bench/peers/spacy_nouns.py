"""Counts a corpus's nouns with spaCy on two processes, a paragraph at a time."""

import sys
from collections import Counter

import en_core_web_sm
import polars as pl

if __name__ == "__main__":
    paragraphs = pl.read_parquet(sys.argv[1])["text"].str.split("\n").explode().to_list()
    model = en_core_web_sm.load(exclude=["parser", "senter", "ner"])
    documents = model.pipe(paragraphs, n_process=2, batch_size=64)
    nouns = Counter(word.lower_ for words in documents for word in words if word.pos_ == "NOUN")
    print(f"{nouns.total():,} nouns")
