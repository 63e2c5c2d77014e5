import pytest

from pipeline_lib.core.arrays import as_strings
from pipeline_lib.errors import UserError
from pipeline_lib.text.terms import terms_of
from texts import documents, resolve, spell, steps, store, terms, word_table

TEXTS = ["The 2 Dogs ran.", "", "the dog runs", "A cat", "Cats, 3 cats"]


def test_negation_survives_stop_words_and_lemmas():
    text = "I don't and don\u2019t, cannot, not, no, never"
    expected = ["don't", "don't", "cannot", "not", "no", "never"]
    assert terms(text, stopwords=True, normalize="lemma") == expected


def test_stop_words_go_before_stems():
    assert terms("this was very good", stopwords=["this", "was", "very"], normalize="stem") == [
        "good"
    ]


def test_built_in_list_keeps_content_words():
    text = "fire system bill not found"
    assert terms(f"the {text}", stopwords=True) == text.split()


def test_stop_list_as_windows_saves_it(tmp_path):
    path = tmp_path / "stop.txt"
    path.write_bytes("\ufeffThis  \r\n# keep good\r\n\r\nwon\u2019t\t\r\ncafe\u0301".encode())
    assert terms("this won't keep good café", stopwords=str(path)) == ["keep", "good"]


def test_english_lemmas():
    text = "She does give us doses. Us, it's the mice's 1990s"
    expected = "she do give we dose we it the mouse 1990s"
    assert terms(text, normalize="lemma") == expected.split()


@pytest.mark.parametrize(
    ("language", "normalize", "text", "expected"),
    [
        ("pt-BR", "stem", "os meninos", ["menin"]),
        ("no", "stem", "og bilene", ["bil"]),
        ("hr", "lemma", "i knjigama", ["knjiga"]),
        ("hr", "auto", "i knjigama", ["knjiga"]),
        ("ru", "stem", "и книгами", ["книг"]),
        ("zh", "auto", "的猫", ["猫"]),
    ],
)
def test_language_picks_the_stop_list_and_normalizer(language, normalize, text, expected):
    assert terms(text, language=language, normalize=normalize, stopwords=True) == expected


@pytest.mark.parametrize(
    ("setting", "step"),
    [
        ({"normalize": "stem"}, "stemmer"),
        ({"normalize": "lemma"}, "lemmatizer"),
        ({"stopwords": True}, "stop list"),
        ({"hypernyms": 1}, "WordNet"),
    ],
)
def test_a_missing_step_lists_the_languages_that_have_it(setting, step):
    with pytest.raises(UserError, match=rf"no {step} for language `qu`.*have one:.* en\b"):
        resolve("qu", **setting)


@pytest.mark.parametrize("shards", [1, 3, 10])
def test_each_step_is_counted(tmp_path, shards):
    settings = {"tokens": {"numbers": False}, "stopwords": True, "normalize": "stem"}
    corpus = store(tmp_path, TEXTS, shards, **settings)
    assert steps(corpus) == [
        ("tokens", 12, 12),
        ("lowercase", 12, 10),
        ("numbers", 10, 8),
        ("stopwords", 7, 6),
        ("stem", 7, 4),
    ]
    assert word_table(corpus).rows()[:3] == [("The", 1, None), ("2", 1, None), ("Dogs", 1, "dog")]
    expected = [["dog", "ran"], [], ["dog", "run"], ["cat"], ["cat", "cat"]]
    assert (
        documents(corpus) == spell(*terms_of(as_strings(TEXTS), *resolve(**settings))) == expected
    )


def test_removing_everything_names_the_step(tmp_path):
    message = "terms stage.* 3 tokens of 2 words before its step `stopwords`, 0 after"
    with pytest.raises(UserError, match=message):
        store(tmp_path / "stop", ["the The of"], stopwords=True)
    with pytest.raises(UserError, match="tokens stage found 0 tokens"):
        store(tmp_path / "none", ["?!"])


@pytest.mark.parametrize("normalize", ["none", "stem", "lemma"])
@pytest.mark.parametrize("texts", [[], ["", "?"]])
def test_new_texts_may_hold_no_word(texts, normalize):
    found = terms_of(as_strings(texts), *resolve(normalize=normalize, stopwords=True))
    assert spell(*found) == [[] for _ in texts]
