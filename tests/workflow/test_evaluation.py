"""Scores that can be trusted: corpora on which a leak or a careless split would show."""

import numpy as np
import polars as pl
import pytest
from scipy.stats import binomtest

from harness import EXAMPLE, Project

TINY = [(f"word{number}", label) for number, label in enumerate("aaabbbc")]
STRONG = {
    "features": {"words": {"max_n": 2, "min_df": 2}},
    "select": {"score": "chi2", "keep": 800},
    "model": {"method": "nbsvm"},
}


def noise():
    random = np.random.default_rng(0)
    words = np.array([f"w{number}" for number in range(5000)])
    return [(" ".join(words[random.random(5000) < 0.3]), "ab"[row % 2]) for row in range(60)]


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("evaluation"))
    example = pl.read_csv(EXAMPLE).select("text", "label")
    held = pl.int_range(pl.len()) % 3 == 0
    sided = example.with_columns(side=pl.when(held).then(pl.lit("test")).otherwise(pl.lit("train")))
    changed = sided.with_columns(text=pl.when(held).then(pl.lit("new words")).otherwise("text"))
    twice = pl.concat([example, example]).sort("label", maintain_order=True)
    shuffled = twice.sample(fraction=1, shuffle=True, seed=0)
    tables = {"sided": sided, "changed": changed, "twice": twice, "shuffled": shuffled}
    for name, table in tables.items():
        table.write_csv(project.folder / f"{name}.csv")
    unbalanced = [(f"hello {side}{row}", "spam" if row == 0 else "ham", side)
                  for side in ("train", "test") for row in range(10)]  # fmt: skip
    given = {"split": {"column": "side"}}
    experiments = {
        "sweep": given | {
            "corpus": "sided.csv",
            "select": {"score": "chi2"},
            "sweep": {"select.keep": [5, 300, 9000, 9001]},
            "publish": "all",
        },
        "sided": given | STRONG | {"corpus": "sided.csv"},
        "changed": given | STRONG | {"corpus": "changed.csv"},
        "twice": {"corpus": "twice.csv"},
        "shuffled": {"corpus": "shuffled.csv"},
        "noise": {
            "corpus": project.write_csv("noise.csv", noise()),
            "split": {"test": 0},
            "select": {"score": "chi2", "keep": 50},
        },
        "tiny": {
            "corpus": project.write_csv("tiny.csv", TINY),
            "features": {"words": {"min_df": "auto"}},
            "select": {"score": "df", "keep": None, "max_weights": 9},
            "model": {"method": "nbsvm", "class_weight": "balanced"},
        },
        "spam": given | {
            "corpus": project.write_csv("spam.csv", unbalanced, ("text", "label", "side"))
        },
    }  # fmt: skip
    project.run({"experiments": experiments})
    return project


def test_selection_inside_the_folds_finds_nothing_in_noise(results):
    assert 0.3 < results.metrics("noise")["cv_score"] < 0.68


def test_the_text_of_test_documents_does_not_change_the_model(results):
    first, second = (
        {path.name: path.read_bytes() for path in results.results.glob(f"*/{name}/model/*")}
        for name in ("sided", "changed")
    )
    assert first and first == second
    assert results.metrics("sided")["cv"] == results.metrics("changed")["cv"]
    assert results.metrics("sided")["test_score"] > results.metrics("changed")["test_score"]


def test_a_class_of_one_document_stays_in_training_and_is_named(results):
    scores = results.metrics("tiny")
    assert scores["corpus"]["train_sizes"]["c"] == 1
    assert any("'c'" in note for note in scores["notes"])


def test_max_weights_shares_the_features_among_the_classes(results):
    scores = results.metrics("tiny")
    assert scores["n_features"] == 3
    assert any("`select.max_weights` left 3" in note for note in scores["notes"])


def test_one_class_is_a_clear_error(project):
    corpus = project.write_csv("one.csv", [(f"text {row}", "a") for row in range(6)])
    assert "at least two" in project.fail({"corpus": corpus})


def test_copies_of_a_text_stay_together(results):
    documents = results.table("counts/documents", "twice")
    texts = documents.with_columns(pl.read_csv(results.folder / "twice.csv")["text"])
    assert texts.n_unique(["text", "fold"]) == texts.n_unique("text") == 300
    assert results.metrics("twice")["corpus"]["duplicates"] == 300


def test_rows_sorted_by_label_score_like_shuffled_ones(results):
    shuffled = results.metrics("shuffled")
    assert shuffled["cv_low"] - 0.03 < results.metrics("twice")["cv_score"]
    assert results.metrics("twice")["cv_score"] < shuffled["cv_high"] + 0.03
    assert len(set(results.metrics("twice")["corpus"]["test_sizes"].values())) == 1


def test_always_the_majority_shows_as_a_failure(results):
    scores = results.metrics("spam")
    assert scores["test_accuracy"] == scores["baseline"]["accuracy"] == 0.9
    assert scores["baseline"]["always"] == "ham"
    assert scores["test"]["per_class"]["spam"]["recall"] == 0
    assert scores["test_macro_f1"] == pytest.approx(9 / 19)
    assert {"label": "spam", "predicted": "ham", "count": 1} in scores["test"]["confusion"]


def test_cross_validation_chooses_and_ties_go_to_the_first(results):
    board = results.leaderboard().filter(experiment="sweep")
    assert board["best"].arg_true().to_list() == [board["cv_score"].arg_max()]
    assert board["cv_score"][2] == board["cv_score"][3]
    assert (board["test_low"] < board["test_score"]).all()
    assert (board["test_score"] < board["test_high"]).all()


def test_the_paired_test_agrees_with_mcnemars(results):
    def right(table):
        return table["label"] == table["predicted"]

    best = right(pl.read_parquet(results.results / "best/predictions.parquet"))
    rivals = results.leaderboard().filter(experiment="sweep", best_overall=False)
    for run, p_value in rivals.select("run", "test_p_value").rows():
        own = right(results.table(f"runs/{run}/predictions", "sweep"))
        wins, losses = (own & ~best).sum(), (best & ~own).sum()
        expected = binomtest(wins, wins + losses).pvalue if wins + losses else 1
        assert p_value == pytest.approx(expected, abs=0.1)
    assert rivals["test_p_value"].min() < 0.01


def test_confidence_is_about_the_share_that_is_right(results):
    table = results.table("runs/3/predictions", "sweep")
    right = table["label"] == table["predicted"]
    assert table["confidence"].mean() == pytest.approx(right.mean(), abs=0.08)
    assert table["confidence"].filter(right).mean() > table["confidence"].filter(~right).mean()
