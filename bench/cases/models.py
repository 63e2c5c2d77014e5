"""Text to an evaluated model on each solver, and labelling new text with a saved one."""

import sys

import polars as pl

from bench import case
from corpora import Corpora

API = """
import sys, polars as pl, pipeline_lib
texts = pl.read_csv(sys.argv[2], columns=["text"])["text"].to_list()
pipeline_lib.load_model(sys.argv[1]).predict(texts).write_csv(sys.argv[3])
"""


def train(bench, path, method, max_n=1, label="label", reduce=None, peer=()):
    """Ours and scikit-learn, with min_df 2 and no folds."""
    config = {
        "corpus": {"path": str(path), "label": label},
        "task": "regress" if method in ("ridge", "lasso") else "classify",
        "split": {"column": "split", "folds": 0},
        "features": {"words": {"max_n": max_n, "min_df": 2}},
        "reduce": reduce and {"method": reduce},
        "model": {"method": "logistic", "penalty": "l1"} if method == "l1" else {"method": method},
    }
    options = ["--max-n", max_n, "--label", label, *["--reduce", reduce] * bool(reduce), *peer]
    return bench.workflow(config), bench.peer("sklearn_linear.py", path, method, *options)


def compare(name, corpus, method, target=1.0, quick=False, **options):
    @case(name, target, quick)
    def _(bench):
        return train(bench, corpus(bench.corpora), method, **options)


imdb, news = Corpora.imdb, Corpora.newsgroups_table
compare("SVM, IMDB, TF-IDF 1-2-grams", imdb, "svm", target=2, quick=True, max_n=2)
compare("SVM, 20 Newsgroups, TF-IDF 1-2-grams", news, "svm", max_n=2)
compare("SVM, 5 MB", lambda corpora: corpora.grown(5), "svm", target=None)
compare("NBSVM, IMDB, 1-2-grams", imdb, "nbsvm", max_n=2)
compare("Logistic regression, IMDB, 1-2-grams", imdb, "logistic", max_n=2)
compare("Logistic regression with L1, IMDB, 1-2-grams", imdb, "l1", max_n=2)
compare("Ridge, IMDB ratings, 1-2-grams", imdb, "ridge", max_n=2, label="rating")
compare("Lasso, IMDB ratings", imdb, "lasso", label="rating")
compare("SVM, several labels, Reuters, 1-2-grams", Corpora.reuters, "svm", max_n=2, label="labels")
compare("PCA and SVM, IMDB", imdb, "svm", reduce="pca")
compare("LSA and SVM, IMDB", imdb, "svm", reduce="lsa")


def predict(name, corpus, method, max_n, rows, api=False):
    """`rows` of 100 MB of text, or all of it. The peer's large file is shared by both cores."""

    @case(f"Predict {name}", target=1 if rows else 3, quick=method == "multinomial_nb" and not api)
    def _(bench):
        def build(path):
            pl.read_parquet(bench.corpora.grown(100), n_rows=rows).select("text").write_csv(path)

        new = bench.corpora.built(f"new-{rows or 'all'}.csv", build)
        train(bench, corpus(bench.corpora), method, max_n, peer=["--save", "saved.joblib"])
        if api:
            ours = bench.command(sys.executable, "-c", API, "results/best", new, "ours.csv")
        else:
            ours = bench.lexmill("predict", "results/best", new, "--output", "ours.csv")
        return ours, bench.peer("sklearn_predict.py", "saved.joblib", new, "peer.csv")


for size, rows in {"100 MB": None, "one short file": 3}.items():
    predict(f"{size}, NB", imdb, "multinomial_nb", 1, rows)
    predict(f"{size}, SVM on 1-2-grams, 20 classes", news, "svm", 2, rows)
    predict(f"{size}, NB, from Python", imdb, "multinomial_nb", 1, rows, api=True)
