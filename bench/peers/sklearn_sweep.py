"""24 Naive Bayes settings x 5 folds with GridSearchCV, on two jobs with a cached pipeline."""

import sys
import tempfile

from sklearn.datasets import load_files
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import SelectKBest, chi2
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import Pipeline

train, test = (
    load_files(f"{sys.argv[1]}/{side}", encoding="latin-1") for side in ("train", "test")
)
grid = {
    "count__ngram_range": [(1, 1), (1, 2)],
    "select__k": [1000, 5000, 20_000, 40_000],
    "model__alpha": [0.01, 0.1, 1],
}
with tempfile.TemporaryDirectory() as cache:
    steps = [
        ("count", CountVectorizer()),
        ("select", SelectKBest(chi2)),
        ("model", MultinomialNB()),
    ]
    search = GridSearchCV(Pipeline(steps, memory=cache), grid, cv=5, n_jobs=2)
    print(f"{search.fit(train.data, train.target).score(test.data, test.target):.3f}")
