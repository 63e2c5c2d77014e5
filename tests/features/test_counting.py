from collections import Counter

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer

from pipeline_lib.core.arrays import as_strings, offsets_of
from pipeline_lib.core.ngrams import Ngrams
from pipeline_lib.core.tokens import GAP, SENTENCE, Tokens
from pipeline_lib.features.chars import count_chars, spell
from pipeline_lib.features.words import NgramCounter, learn_ngrams

TERMS = ["ant", "bee", "cat", "dog", "eel", "fox", "gnu", "émeu"]
NO_PHRASES = np.empty((0, 1), np.int32)


def random_tokens(seed):
    random = np.random.default_rng(seed)
    offsets = offsets_of(random.choice([0, 1, 5, 30], 25))
    breaks = random.choice([0, 0, 0, 0, 1, SENTENCE], offsets[-1]).astype(np.uint8)
    breaks[offsets[offsets < len(breaks)]] = SENTENCE
    return Tokens(random.integers(GAP, len(TERMS), len(breaks), dtype=np.int32), breaks, offsets)


def plain_ngrams(tokens, max_n):
    for document in range(tokens.documents):
        own = tokens.between(document, document + 1)
        yield Counter(
            " ".join(TERMS[term] for term in own.ids[start : start + n])
            for n in range(1, max_n + 1)
            for start in range(len(own.ids) - n + 1)
            if GAP not in own.ids[start : start + n]
            and SENTENCE not in own.breaks[start + 1 : start + n]
        )


def bags(matrix, names):
    names = names.to_pylist()
    return [{names[i]: row[i] for i in np.flatnonzero(row)} for row in matrix.toarray()]


@pytest.mark.parametrize(("max_n", "min_df"), [(1, 1), (2, 1), (3, 2), (4, 1), (5, 9)])
def test_ngrams_equal_a_plain_count_and_never_bridge_a_gap_or_a_sentence_end(max_n, min_df):
    train, test = random_tokens(0), random_tokens(1)
    blocks = [train.between(0, 10), train.between(10, 25)]
    ngrams = learn_ngrams(lambda: iter(blocks), as_strings(TERMS), max_n, min_df, NO_PHRASES)
    df = Counter(name for bag in plain_ngrams(train, max_n) for name in bag)
    known = {name for name in df if df[name] >= min_df}
    assert set(ngrams.names().to_pylist()) == known
    expected = [{n: bag[n] for n in known & set(bag)} for bag in plain_ngrams(test, max_n)]
    assert bags(NgramCounter(ngrams).count(test), ngrams.names()) == expected


def test_a_restricted_trie_saved_and_loaded_keeps_just_the_chosen_features(tmp_path):
    tokens = random_tokens(0)
    ngrams = learn_ngrams(lambda: iter([tokens]), as_strings(TERMS), 3, 1, NO_PHRASES)
    names = ngrams.names().to_pylist()
    columns = np.arange(3, len(names), 17)
    ngrams.restrict(columns).save(tmp_path)
    assert Ngrams.load(tmp_path).names().to_pylist() == [names[column] for column in columns]


def test_a_three_word_phrase_is_a_feature_without_its_first_two_words():
    tokens = Tokens(np.array([0, 1, 2, 0, 1], np.int32), np.zeros(5, np.uint8), np.array([0, 5]))
    phrases = np.array([[0, 1, 2], [2, 0, -1]], np.int32)
    ngrams = learn_ngrams(lambda: iter([tokens]), as_strings(TERMS), 1, 1, phrases)
    assert bags(NgramCounter(ngrams).count(tokens), ngrams.names()) == [
        {"ant": 2, "bee": 2, "cat": 1, "cat ant": 1, "ant bee cat": 1}
    ]


def test_character_ngrams_equal_scikit_learns():
    tokens = random_tokens(2)
    texts = [" ".join(bag.elements()) for bag in plain_ngrams(tokens, 1)]
    reference = CountVectorizer(analyzer="char_wb", ngram_range=(2, 5))
    expected = reference.fit_transform(texts).toarray()
    spelling, grams = spell(as_strings(TERMS), 2, 5)
    assert grams.to_pylist() == reference.get_feature_names_out().tolist()
    assert (count_chars(tokens, spelling).toarray() == expected).all()
