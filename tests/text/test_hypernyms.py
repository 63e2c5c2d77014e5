import json
import zipfile

import pytest

from pipeline_lib.core.arrays import as_strings
from pipeline_lib.errors import UserError
from pipeline_lib.settings import resources
from pipeline_lib.settings.text import Mapping, Scanning
from pipeline_lib.text.terms import terms_of
from texts import documents, resolve, spell, steps, store, terms

SMALL_WORDNET = {
    "data.noun": "  1 a licence\n"
    "01 03 n 01 animal 0 000 | a living thing\n"
    "02 05 n 02 dog 0 hound 0 001 @ 01 n 0000 | it barks\n",
    "index.noun": "  1 a licence\nanimal n 1 0 1 0 01\ndog n 1 1 @ 1 0 02\nhound n 1 1 @ 1 0 02\n",
}


@pytest.fixture
def thesaurus(tmp_path):
    path = tmp_path / "thesaurus.tsv"
    path.write_text("film\tmovie\nmovie\twork of art\nflick\tfilm\n")
    return str(path)


def test_dog_and_wolf_share_a_term(wordnet):
    assert terms("dog Wolves cat", hypernyms=1) == ["canine", "canine", "feline"]
    assert terms("dog cat", hypernyms=2) == ["carnivore"] * 2
    assert terms("dogs wolf", hypernyms=1, normalize="stem") == ["canin"] * 2
    assert terms("dog", hypernyms=99) == ["entity"]


@pytest.mark.parametrize(
    ("normalize", "expected"),
    [("lemma", "she do give we medicine"), ("none", "she does give us medicine")],
)
def test_function_words_and_verbs_are_left_alone(wordnet, normalize, expected):
    assert terms("She does give us doses", normalize=normalize, hypernyms=1) == expected.split()
    assert terms("was in a Paris 2 c", hypernyms=1) == ["was", "in", "a", "paris", "2", "c"]


def test_tags_tell_nouns_from_verbs(wordnet, tagger):
    found = terms("They fish for a fish", pos=["all"], hypernyms=1)
    assert found == ["they", "fish", "for", "a", "aquatic_vertebrate"]


def test_the_saved_mapping_needs_no_wordnet(tmp_path):
    archive = tmp_path / "wordnet.zip"
    with zipfile.ZipFile(archive, "w") as file:
        for name, text in SMALL_WORDNET.items():
            file.writestr(f"wordnet/{name}", text)
    corpus = store(tmp_path, ["a dog"], hypernyms=1, wordnet=str(archive))
    archive.unlink()
    saved = json.loads((corpus.entry / "mapping.json").read_bytes())
    assert str(tmp_path) not in json.dumps(saved)
    mapping = Mapping(**saved)
    assert spell(*terms_of(as_strings(["hounds"]), Scanning(), mapping)) == [["animal"]]


def test_wordnet_is_found_where_nltk_puts_it(tmp_path, monkeypatch):
    folder = tmp_path / "corpora/wordnet"
    monkeypatch.setenv("NLTK_DATA", str(tmp_path))
    places = [place for place in resources._wordnet_places() if tmp_path in place.parents]
    monkeypatch.setattr(resources, "_wordnet_places", lambda: places)
    with pytest.raises(UserError, match="apt install wordnet-base"):
        resolve(hypernyms=1)
    folder.mkdir(parents=True)
    for name, text in SMALL_WORDNET.items():
        (folder / name).write_text(text)
    assert terms("hound", hypernyms=1) == ["animal"]


def test_a_damaged_wordnet_is_named(tmp_path):
    for name in SMALL_WORDNET:
        (tmp_path / name).write_text("cut short")
    with pytest.raises(UserError, match="whole WordNet"):
        terms("dog", hypernyms=1, wordnet=str(tmp_path))


def test_a_thesaurus_is_climbed_like_wordnet(thesaurus):
    assert terms("Flick film tea", thesaurus=thesaurus) == ["film", "movie", "tea"]
    assert terms("flick film", thesaurus=thesaurus, hypernyms=2) == ["movie", "work_of_art"]


@pytest.mark.parametrize(("normalize", "expected"), [("stem", "movi"), ("lemma", "movie")])
def test_a_thesaurus_covers_inflections(thesaurus, normalize, expected):
    assert terms("films", thesaurus=thesaurus, normalize=normalize) == [expected]


@pytest.mark.parametrize("shards", [1, 2])
def test_beside_keeps_the_word(tmp_path, thesaurus, shards):
    texts, settings = ["film tea", "flick"], {"thesaurus": thesaurus, "hypernym_mode": "beside"}
    corpus = store(tmp_path, texts, shards, **settings)
    assert documents(corpus) == [["film", "tea"], ["flick"]]
    assert steps(corpus)[-1] == ("thesaurus", 5, 4)
    (stored,) = corpus.blocks()
    new, new_terms = terms_of(as_strings(texts), *resolve(**settings))
    assert spell(stored, corpus.terms, stored.beside) == [["movie"], ["film"]]
    assert spell(new, new_terms, new.beside) == [["movie"], ["film"]]
