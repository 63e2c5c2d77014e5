from dataclasses import replace

import polars as pl
import pytest

from pipeline_lib.core.arrays import as_strings
from pipeline_lib.errors import UserError
from pipeline_lib.settings import resources
from pipeline_lib.text.terms import terms_of
from pipeline_lib.text.words import map_words
from texts import documents, resolve, spell, steps, store, terms, word_table


def test_only_the_named_classes_stay(tagger):
    text = "  The old   café owner\r\nbooks a 猫-free table 👍 for Mary."
    assert {"owner", "table"} <= set(terms(text, pos=["NOUN"])) - {"the", "old", "for", "mary"}
    assert terms("The old man reads a book.", pos=["VERB", "ADJ"]) == ["old", "reads"]
    assert terms(text, pos="all") == terms(text)


def test_lemmas_follow_the_sentence(tagger):
    text = "We are meeting. The meeting ended, and we don\u2019t care about John's dogs."
    expected = "we be meet the meeting end and we don't care about john dog"
    assert terms(text, pos="all", normalize="lemma") == expected.split()


def test_words_without_a_sentence_and_texts_without_a_word(tagger, wordnet):
    scanning, mapping = resolve(pos=["NOUN"], normalize="lemma", hypernyms=1)
    assert map_words(pl.Series(["Dogs", "does"]), mapping).to_list() == ["canine", "do"]
    for texts in ([], ["", "?"]):
        assert spell(*terms_of(as_strings(texts), scanning, mapping)) == [[] for _ in texts]


def test_tags_go_with_a_custom_pattern(tagger):
    found = terms("The dog chased a red ball.", tokens={"pattern": r"\w{3,}"}, pos=["NOUN"])
    assert found == ["dog", "ball"]


def test_a_word_has_a_row_for_each_use(tagger, tmp_path):
    corpus = store(tmp_path, ["They fish.", "", "We ate the fish."], 2, pos=["NOUN"])
    assert documents(corpus) == [[], [], ["fish"]]
    rows = word_table(corpus).filter(word="fish").rows()
    assert rows == [("fish", "VERB", 1, None), ("fish", "NOUN", 1, "fish")]
    assert steps(corpus) == [("tokens", 6, 5), ("lowercase", 6, 5), ("pos", 1, 1)]


# spaCy works in the forked processes, and touches none of the libraries that hold threads.
@pytest.mark.filterwarnings("ignore:.*fork")
def test_long_texts_alone_or_together_on_any_cores(tagger, monkeypatch):
    texts = ["The dog saw a cat. " * 500, "", "?", "dogs and " * 1100, "A cat sleeps."]
    how = resolve(pos=["NOUN"])
    monkeypatch.setenv("LEXMILL_THREADS", "2")
    together = spell(*terms_of(as_strings(texts), *how))
    assert together[0] == ["dog", "cat"] * 500
    monkeypatch.setenv("LEXMILL_THREADS", "1")
    assert together == [spell(*terms_of(as_strings([text]), *how))[0] for text in texts]


def test_a_model_by_name_leaves_no_path_and_one_by_path_may_move(tagger):
    by_name, mapping = resolve(pos=["NOUN"])
    by_path, _ = resolve(pos=["NOUN"], tagger=str(tagger.folder))
    assert by_name == replace(by_path, tagger_path=None) != by_path
    moved = replace(by_path, tagger_path="/no/such/folder")
    for scanning in (by_path, moved):
        assert spell(*terms_of(as_strings(["a big dog"]), scanning, mapping)) == [["dog"]]
    with pytest.raises(UserError, match=r"needs the spaCy model en_core_web_sm 0\.1"):
        terms_of(as_strings(["a"]), replace(by_name, tagger_version="0.1"), mapping)


def test_a_wrong_model_is_found_by_the_plan(tagger, tmp_path):
    with pytest.raises(UserError, match="python -m spacy download en_core_web_none"):
        resolve(pos=["NOUN"], tagger="en_core_web_none")
    with pytest.raises(UserError, match="is not a spaCy model"):
        resolve(pos=["NOUN"], tagger=str(tmp_path))
    with pytest.raises(UserError, match="is for language `en`"):
        resolve("de", pos=["NOUN"], tagger="en_core_web_sm")


def test_a_missing_extra_is_found_by_the_plan(monkeypatch):
    monkeypatch.setattr(resources, "find_spec", lambda name: None)
    with pytest.raises(UserError, match=r"pip install '\.\[spacy\]'"):
        resolve(pos=["NOUN"], tagger="any_model")
