"""Text to an evaluated linear model with scikit-learn. The corpus has text, a label and split."""

import argparse

import joblib
import numpy as np
import polars as pl
from sklearn import decomposition, linear_model, metrics
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, MultiLabelBinarizer, Normalizer
from sklearn.svm import LinearSVC


def nbsvm():
    """For two classes. scikit-learn has no NBSVM, so this is how its users write one."""

    class Ratios(FunctionTransformer):
        def fit(self, rows, labels):
            inside, outside = (rows[labels == side].sum(axis=0) + 1 for side in np.unique(labels))
            self.ratio_ = np.log(inside / inside.sum() / (outside / outside.sum()))
            return self

        def transform(self, rows):
            return rows.multiply(self.ratio_).tocsr()

    return make_pipeline(Ratios(), Normalizer(), LinearSVC(tol=0.1))


MODELS = {
    "multinomial_nb": MultinomialNB,
    "svm": lambda: LinearSVC(tol=0.1),
    "nbsvm": nbsvm,
    "logistic": lambda: linear_model.LogisticRegression(solver="liblinear"),
    "l1": lambda: linear_model.LogisticRegression(solver="liblinear", l1_ratio=1),
    "ridge": linear_model.Ridge,
    "lasso": lambda: linear_model.Lasso(1e-4, selection="random", tol=1e-3),
}
REDUCTIONS = {"pca": decomposition.PCA, "lsa": decomposition.TruncatedSVD}

parser = argparse.ArgumentParser()
parser.add_argument("corpus")
parser.add_argument("model", choices=MODELS)
parser.add_argument("--label", default="label")
parser.add_argument("--max-n", type=int, default=1)
parser.add_argument("--reduce", choices=REDUCTIONS)
parser.add_argument("--save", help="where to save the pipeline")
options = parser.parse_args()

table = pl.read_parquet(options.corpus, columns=["text", options.label, "split"])
train = (table["split"] == "train").to_numpy()
labels, model = table[options.label].to_numpy(), MODELS[options.model]()
counting = {"min_df": 2, "ngram_range": (1, options.max_n)}
if options.model in ("nbsvm", "multinomial_nb"):
    steps = [CountVectorizer(binary=options.model == "nbsvm", **counting)]
else:
    steps = [TfidfVectorizer(sublinear_tf=True, **counting)]
if options.reduce:
    steps.append(REDUCTIONS[options.reduce](200))
if table[options.label].dtype == pl.List:
    labels, model = (
        MultiLabelBinarizer().fit_transform(labels),
        OneVsRestClassifier(model, n_jobs=2),
    )
pipeline = make_pipeline(*steps, model).fit(table["text"].filter(train), labels[train])
predicted = pipeline.predict(table["text"].filter(~train))
if options.save:
    joblib.dump(pipeline, options.save)
if options.model in ("ridge", "lasso"):
    print(f"{metrics.r2_score(labels[~train], predicted):.3f}")
else:
    print(f"{metrics.f1_score(labels[~train], predicted, average='micro'):.3f}")
