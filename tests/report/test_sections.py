import numpy as np
import polars as pl
import pytest

from pipeline_lib.report.mistakes import EXCERPT, excerpt, weigh_tokens
from pipeline_lib.report.model import coverage_curve
from pipeline_lib.report.vectors import project_pairs
from pipeline_lib.results.wording import differences
from pipeline_lib.settings.experiments import resolve_config


def test_an_ngram_marks_its_words_only_where_they_stand_together():
    terms = ["not", "good", "", "good", "not"]
    assert weigh_tokens(terms, {"not good": 2.0, "not": -1.0}, False).tolist() == [3, 2, 0, 0, 1]


def test_a_character_ngram_marks_the_words_that_hold_it():
    assert weigh_tokens(["undo", "fun", ""], {" un": 1.0}, True).tolist() == [1, 0, 0]


@pytest.mark.parametrize("place", [0, 500, 999])
def test_an_excerpt_of_a_long_text_holds_the_deciding_word(place):
    text = " ".join(f"w{number:03}" for number in range(1000))
    spans = 5 * np.arange(1000)[:, None] + [0, 4]
    pieces = excerpt(text, spans, np.eye(1000)[place])
    assert [piece for piece, share in pieces if share] == [f"w{place:03}"]
    shown = "".join(piece for piece, _ in pieces)
    assert shown.strip("… ") in text
    assert EXCERPT - 20 < len(shown) < EXCERPT + 20


def test_a_text_with_no_token_is_shown_whole():
    assert excerpt("?!", np.empty((0, 2), int), np.empty(0)) == [("?!", 0.0)]


def test_documents_of_equal_confidence_are_kept_or_dropped_together():
    tested = {"label": list("aaaa"), "predicted": list("aaba"), "confidence": [0.9, 0.5, 0.5, 0.2]}
    curve = [(point["share"], point["accuracy"]) for point in coverage_curve(pl.LazyFrame(tested))]
    assert curve == [(0.25, 1), (0.75, 2 / 3), (1, 0.75)]


def test_a_perfect_analogy_is_drawn_as_equal_arrows():
    random = np.random.default_rng(1)
    starts, step = random.normal(size=(4, 30)), random.normal(size=30)
    places = project_pairs(np.stack([starts, starts + step], axis=1).reshape(8, 30))
    assert places[1::2] - places[::2] == pytest.approx(np.tile([np.linalg.norm(step), 0], (4, 1)))


def test_only_the_settings_that_differ_are_named():
    experiments = {
        "a": {"sweep": {"model.alpha": [1, 2]}},
        "b": {"model": {"method": "svm"}, "features": {"chars": {}}},
    }
    raw = {"corpus": {"path": ["x.csv"]}, "terms": {"normalize": "stem"}}
    runs = resolve_config(raw | {"experiments": experiments}).runs
    assert differences(runs) == [
        {"model.alpha": "1.0"},
        {"model.alpha": "2.0"},
        {"features.chars": "on"},
    ]
