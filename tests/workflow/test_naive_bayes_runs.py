"""From text to Naive Bayes' predictions, against the textbook and scikit-learn."""

import tarfile

import numpy as np
import polars as pl
import pytest
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

from harness import EXAMPLE

PATTERN = r"[A-Za-z]+"


def test_the_textbook_posteriors(project):
    """Manning, Raghavan and Schütze, examples 13.1 and 13.2."""
    rows = [
        ("Chinese Beijing Chinese", "yes", "train"),
        ("Chinese Chinese Shanghai", "yes", "train"),
        ("Chinese Macao", "yes", "train"),
        ("Tokyo Japan Chinese", "no", "train"),
        ("Chinese Chinese Chinese Tokyo Japan", "yes", "test"),
    ]
    methods = ("multinomial_nb", "bernoulli_nb")
    project.run(
        {
            "corpus": project.write_csv("china.csv", rows, ("text", "label", "side")),
            "split": {"column": "side", "folds": 0},
            "experiments": {method: {"model": {"method": method}} for method in methods},
        }
    )
    multinomial, bernoulli = (
        project.table("predictions", method).select("predicted", "confidence").row(0)
        for method in methods
    )
    assert multinomial == ("yes", pytest.approx(0.689759, abs=1e-6))
    assert bernoulli == ("no", pytest.approx(1 - 0.191067, abs=1e-6))


def assert_equals_scikit_learn(project, texts, labels, **counting):
    """The published counts, test predictions and cross-validation score."""
    fold = project.table("counts/documents")["fold"].to_numpy()
    texts, labels, train = np.array(texts, object), np.array(labels), fold >= 0
    vectorizer = CountVectorizer(token_pattern=PATTERN, **counting)
    peer = make_pipeline(vectorizer, MultinomialNB()).fit(texts[train], labels[train])
    cells, terms = project.table("counts/counts"), project.table("counts/terms")["term"].to_list()
    counts = csr_array(
        (cells["count"], (cells["document"], cells["term_id"])), (len(texts), len(terms))
    )
    column_of = {term: column for column, term in enumerate(terms)}
    names = vectorizer.get_feature_names_out().tolist()
    assert sorted(project.table("features")["term"]) == names
    assert (counts[:, [column_of[name] for name in names]] != vectorizer.transform(texts)).nnz == 0
    assert (
        project.table("predictions")["predicted"].to_list() == peer.predict(texts[~train]).tolist()
    )
    guessed = cross_val_predict(peer, texts[train], labels[train], cv=PredefinedSplit(fold[train]))
    assert project.leaderboard()["cv_score"][0] == pytest.approx((guessed == labels[train]).mean())


def test_counts_predictions_and_folds_equal_scikit_learns(project):
    # scikit-learn's n-grams cross sentence ends, so the texts lose theirs.
    table = pl.read_csv(EXAMPLE).with_columns(pl.col("text").str.replace_all("[.!?]", ""))
    project.run(
        {
            "corpus": project.write_csv("plain.csv", table.rows()),
            "tokens": {"pattern": PATTERN},
            "features": {"words": {"max_n": 2, "min_df": 2, "max_df": 0.1}},
        }
    )
    assert_equals_scikit_learn(project, *table, ngram_range=(1, 2), min_df=2, max_df=0.1)


def test_20_newsgroups_equals_scikit_learn(project, real_data):
    with tarfile.open(real_data / "20news-bydate.tar.gz") as archive:
        archive.extractall(project.folder, filter="data")
    top = project.folder / "20news-bydate"
    corpus = {"path": str(top / "train"), "test": str(top / "test"), "encoding": "latin-1"}
    project.run({"corpus": corpus, "tokens": {"pattern": PATTERN}, "split": {"folds": 2}})
    paths = [top / name for name in project.table("counts/documents")["id"]]
    assert len(paths) == 11_314 + 7532
    texts = [path.read_text("latin-1") for path in paths]
    assert_equals_scikit_learn(project, texts, [path.parent.name for path in paths])


def test_experiments_and_sweeps_share_their_upstream_stages(project):
    sweep = {"select.score": ["df", "chi2", "mi"], "select.keep": [100, 10**6]}
    experiments = {"plain": {}, "selection": {"sweep": sweep, "publish": "all"}}
    computed = project.run({"corpus": str(EXAMPLE), "experiments": experiments}).computed
    assert [computed.count(stage) for stage in ("tokens", "counts", "train")] == [1, 1, 2]
    board = project.leaderboard().filter(experiment="selection")
    assert len(board) == 6
    assert board.filter("best")["cv_score"].to_list() == [board["cv_score"].max()]
    assert len(project.table("features", "selection/runs/1")) == 100
    assert "`select.keep` was lowered" in " ".join(project.metrics("selection/runs/2")["notes"])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"selct": {}}, "Did you mean `select`?"),
        ({"corpus": "absent.csv"}, "absent.csv"),
        ({"terms": {"stopwords": "absent.txt"}}, "`terms.stopwords`: cannot read"),
    ],
)
def test_a_mistake_stops_the_run_before_any_job(project, change, message):
    output = project.fail({"corpus": str(EXAMPLE)} | change)
    assert message in output
    assert len(output.strip().splitlines()) <= 3
    assert not list(project.results.glob("cache/*/*/done.json"))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"terms": {"stopwords": ["ha"]}}, "terms stage left nothing: 10 tokens"),
        ({"features": {"words": {"min_df": 9}}}, "counts stage left no feature"),
        ({"features": {"words": {"max_df": 0.5}}}, "select stage left no feature: 1 were counted"),
    ],
)
def test_settings_that_remove_every_term_name_the_stage(project, change, message):
    corpus = project.write_csv("ha.csv", [("ha " * n, "ab"[n % 2]) for n in range(1, 5)])
    assert message in project.fail({"corpus": corpus} | change)
