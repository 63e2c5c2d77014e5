import json
import random
from collections import Counter
from itertools import pairwise

import numpy as np
import polars as pl
import pytest
from nltk.collocations import BigramCollocationFinder
from nltk.metrics import BigramAssocMeasures

from pipeline_lib.core.tokens import TermCorpus
from pipeline_lib.settings.languages import function_words
from pipeline_lib.settings.text import Acceptance, Candidacy
from pipeline_lib.text.candidates import SCORES, count_candidates
from pipeline_lib.text.collocations import choose_phrases
from pipeline_lib.text.merging import merge_phrases
from texts import documents, steps, store

NLTK = {
    "t": BigramAssocMeasures.student_t,
    "pmi": BigramAssocMeasures.pmi,
    "chi2": BigramAssocMeasures.chi_sq,
    "llr": BigramAssocMeasures.likelihood_ratio,
}
ENGLISH = tuple(function_words("en"))
EVERYTHING = Acceptance("t", -1e9)


def find(corpus, how=EVERYTHING, mask=None, **rules):
    """The ranked table. The phrases' entry is `phrases`, beside the corpus's."""
    candidates, phrases = (corpus.entry.with_name(name) for name in ("candidates", "phrases"))
    candidates.mkdir(exist_ok=True)
    phrases.mkdir(exist_ok=True)
    count_candidates(
        corpus.shards, corpus.entry, mask, Candidacy(**{"min_count": 1} | rules), candidates
    )
    choose_phrases(candidates, how, phrases)
    return pl.read_parquet(phrases / "collocations.parquet")


def counts(corpus, **rules):
    return dict(find(corpus, **rules).select("phrase", "count").rows())


def notes(corpus):
    return " ".join(json.loads((corpus.entry.with_name("phrases") / "notes.json").read_bytes()))


@pytest.fixture(scope="module")
def sentences():
    rng = random.Random(0)
    words, weights = ["a", "b", "c", "d", "e f", "g h i", "j", "k"], [9, 6, 4, 3, 2, 2, 1, 1]
    return [" ".join(rng.choices(words, weights, k=rng.randint(1, 12))) for _ in range(300)]


def test_textbook_values():
    total = 14_307_668.0
    for name, expected in {"t": 0.999932, "chi2": 1.548869, "pmi": 0.629343}.items():
        assert SCORES[name](8.0, 15_828.0, 4_675.0, total) == pytest.approx(expected, abs=1e-6)
    assert round(float(SCORES["llr"](150.0, 12_593.0, 932.0, total))) == 1291


def test_one_repeated_word_has_finite_scores(tmp_path):
    table = find(store(tmp_path, ["ha ha ha ha"]), max_words=3)
    assert dict(table.select("phrase", "count").rows()) == {"ha ha": 3, "ha ha ha": 2}
    assert np.isfinite(table.select(*SCORES).to_numpy()).all()


@pytest.mark.parametrize("shards", [1, 4])
def test_bigrams_agree_with_nltk(tmp_path, sentences, shards):
    table = find(store(tmp_path, sentences, shards), min_count=3)
    finder = BigramCollocationFinder.from_documents(map(str.split, sentences))
    finder.apply_freq_filter(3)
    for name, measure in NLTK.items():
        expected = {" ".join(pair): score for pair, score in finder.score_ngrams(measure)}
        assert dict(table.select("phrase", name).rows()) == pytest.approx(expected, abs=1e-8)


def test_a_trigram_scores_as_its_weaker_cut(tmp_path, sentences):
    table = find(store(tmp_path, sentences), min_count=3, max_words=3)
    seen = Counter(
        tuple(words[start : start + n])
        for words in map(str.split, sentences)
        for n in (1, 2, 3)
        for start in range(len(words) - n + 1)
    )
    total = sum(len(sentence.split()) for sentence in sentences)
    triples = [gram for gram, count in seen.items() if len(gram) == 3 and count >= 3]
    for name, measure in NLTK.items():
        expected = {
            " ".join(gram): min(
                measure(seen[gram], (seen[gram[:cut]], seen[gram[cut:]]), total) for cut in (1, 2)
            )
            for gram in triples
        }
        found = table.filter(pl.col("phrase").str.count_matches(" ") == 2).select("phrase", name)
        assert dict(found.rows()) == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize("tokens", [{}, {"punctuation": True}, {"pattern": r"\w+"}])
def test_no_phrase_bridges_a_gap_a_sentence_or_punctuation(tmp_path, tokens):
    texts = ["Bank of the river. Boats sank, slowly - sadly", "today"]
    corpus = store(tmp_path, texts, stopwords=True, tokens=tokens)
    assert counts(corpus, max_words=3) == {"boats sank": 1}


def test_removed_words_and_punctuation_change_no_score(tmp_path):
    texts = ["The prime minister, and the prime number of a minister."]
    settings = [{}, {"stopwords": True}, {"tokens": {"punctuation": True}}]
    tables = [
        find(store(tmp_path / str(number), texts, **own), stopwords=ENGLISH).rows()
        for number, own in enumerate(settings)
    ]
    assert tables[0] == tables[1] == tables[2] != []


def test_a_stop_word_may_only_be_inside(tmp_path):
    corpus = store(tmp_path, ["of The Bank of England is not"])
    assert counts(corpus, max_words=3, stopwords=ENGLISH) == {"bank of england": 1}


def test_stop_words_are_known_after_stemming(tmp_path):
    # `very` and `does` get new spellings, and `mining` gets that of the stop word `mine`.
    corpus = store(tmp_path, ["very deep coal mining does harm"], normalize="stem")
    assert counts(corpus, stopwords=ENGLISH) == {"deep coal": 1, "coal mine": 1}


def test_without_a_list_function_words_are_found_in_the_corpus(tmp_path):
    rng = random.Random(0)
    nouns = [f"noun{number}" for number in range(600)] + ["ara wasi"] * 60
    texts = [
        f"{rng.choice(nouns)} {rng.choice(['ka', 'ka ni', 'ni'])} {rng.choice(nouns)}"
        for _ in range(2000)
    ]
    corpus = store(tmp_path, texts)
    assert "ka ni" in counts(corpus, min_count=5)
    assert list(counts(corpus, min_count=5, stopwords=None)) == ["ara wasi"]
    assert "phrases.stopwords" in notes(corpus)


def test_tag_patterns_count_only_the_uses_that_fit(tagger, tmp_path):
    texts = ["The big dog chased the city bus.", "We saw a cup of tea. The dog barks."]
    corpus = store(tmp_path, texts, pos=["all"])
    patterns = (("ADJ", "NOUN"), ("NOUN", "ADP", "NOUN"))
    assert counts(corpus, max_words=3, patterns=patterns) == {"big dog": 1, "cup of tea": 1}


def test_threshold_top_and_order(tmp_path, sentences):
    corpus = store(tmp_path, [*sentences, *["x", "y"] * 200, "x y"])
    every = find(corpus)
    attracted = every.filter(pl.col("pmi") > 0).sort("llr", "phrase", descending=[True, False])
    assert every.filter(pl.col("pmi") < 0, pl.col("llr") > 10.83).height
    passed = find(corpus, Acceptance("llr", 10.83))
    assert passed.drop("score").equals(attracted.filter(pl.col("llr") >= 10.83).drop("score"))
    assert passed["score"].to_list() == passed["llr"].to_list()
    assert all(a >= b for a, b in pairwise(every["score"]))
    assert find(corpus, Acceptance("llr", 0, 2)).equals(passed.head(2))
    assert find(corpus, Acceptance("llr", 1e9)).is_empty()
    assert "phrases.threshold" in notes(corpus)
    assert find(corpus, min_count=10**6, max_words=3, stopwords=None).is_empty()
    assert "phrases.min_count" in notes(corpus)


def test_masked_documents_count_for_nothing(tmp_path, sentences):
    mask = np.arange(len(sentences)) < 100
    masked = find(store(tmp_path / "all", sentences), mask=mask, max_words=3)
    assert masked.equals(find(store(tmp_path / "some", sentences[:100]), max_words=3))


def merged(folder, texts, how=EVERYTHING, settings=None, **rules):
    corpus = store(folder, texts, **settings or {})
    find(corpus, how, **rules)
    (folder / "merged").mkdir()
    merge_phrases(corpus, folder / "phrases", folder / "merged")
    return TermCorpus((folder / "merged",), folder / "merged")


def test_merging_prefers_the_stronger_phrase(tmp_path):
    texts = ["prime minister"] * 5 + ["the former prime minister"] * 2 + ["", "prime, minister"]
    corpus = merged(tmp_path, texts, settings={"stopwords": True}, min_count=2)
    assert documents(corpus)[-3:] == [["former", "prime minister"], [], ["prime", "minister"]]
    terms = pl.read_parquet(corpus.entry / "terms.parquet").rows()
    assert terms == [("former", 2), ("minister", 1), ("prime", 1), ("prime minister", 7)]
    assert steps(corpus)[-1] == ("phrases", 11, 4)


def test_merging_prefers_the_longer_phrase(tmp_path):
    texts = ["new york city"] * 2 + ["new york state", "ha ha ha ha ha"]
    corpus = merged(tmp_path, texts, min_count=2, max_words=3)
    expected = [["new york city"], ["new york", "state"], ["ha ha ha", "ha ha"]]
    assert documents(corpus)[1:] == expected


def test_merging_no_phrase_changes_nothing(tmp_path):
    assert documents(merged(tmp_path, ["a b", "c"], min_count=9)) == [["a", "b"], ["c"]]
