import numpy as np
import polars as pl
import pytest

from pipeline_lib.core.split import TEST, UNLABELLED, UNLABELLED_TEST
from pipeline_lib.errors import UserError
from pipeline_lib.reading.splitting import split_documents
from pipeline_lib.settings.corpus import Split


def split(labels, texts=None, sides=None, kind="single", **settings):
    documents = pl.DataFrame(
        {
            "id": [f"row {row}" for row in range(len(labels))],
            "labels": pl.Series([label.split() for label in labels], dtype=pl.List(pl.String)),
            "side": pl.Series(sides or [None] * len(labels), dtype=pl.String),
            "digest": pl.Series(range(len(labels)) if texts is None else texts, dtype=pl.UInt64),
        }
    )
    fold, _, facts = split_documents(documents.to_arrow().column, Split(**settings), kind)
    return fold, facts


LABELS = ["a"] * 100 + ["b"] * 50 + ["c"] * 25


def test_the_test_set_and_every_fold_hold_each_class_in_proportion():
    fold, facts = split(LABELS)
    assert facts["test_sizes"] == {"a": 20, "b": 10, "c": 5}
    for number in range(5):
        assert np.unique(np.array(LABELS)[fold == number], return_counts=True)[1].tolist() == [
            16,
            8,
            4,
        ]


def test_the_seed_decides_and_the_texts_do_not():
    assert (split(LABELS)[0] == split(LABELS, texts=range(999, 824, -1))[0]).all()
    assert (split(LABELS)[0] != split(LABELS, seed=2)[0]).any()


def test_copies_of_a_text_share_a_fold():
    texts = np.random.default_rng(0).integers(60, size=len(LABELS))
    fold, facts = split(LABELS, texts)
    assert all(len(set(fold[texts == text])) == 1 for text in texts)
    assert facts["leaked_duplicates"] == 0 < facts["conflicting_texts"]
    assert 25 <= facts["n_test"] <= 45


def test_a_text_with_many_copies_does_not_fill_the_test_set():
    for seed in range(20):
        fold, _ = split(["a"] * 60 + ["b"] * 10, [0] * 50 + [*range(1, 21)], seed=seed)
        assert (fold[:50] >= 0).all()


def test_many_tiny_classes_still_give_the_asked_share_and_all_stay_in_training():
    _, facts = split([str(row // 2) for row in range(400)])
    assert (facts["n_test"], len(facts["classes"])) == (80, 200)


def test_unlabelled_rows_are_not_learnable_on_the_test_side_or_as_copies_of_it():
    labels, sides = ["a", "b", "a", "", "", ""], ["train", " Train", "TEST", "test", None, None]
    fold, _ = split(labels, [0, 1, 2, 3, 2, 4], sides, column="side", folds=0)
    assert fold.tolist() == [0, 0, TEST, UNLABELLED_TEST, UNLABELLED_TEST, UNLABELLED]


def test_an_unknown_side_is_named():
    with pytest.raises(UserError, match=r"train or test.*'dev'.*row 2"):
        split(["a", "b", "a"], sides=["train", "train", "dev"], column="side")


def test_numbers_are_spread_over_both_sides():
    fold, _ = split([str(value) for value in range(200)], kind="number")
    assert (fold == TEST).reshape(10, 20).sum(axis=1).tolist() == [4] * 10
