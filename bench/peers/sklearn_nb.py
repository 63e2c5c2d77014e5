"""Text to evaluated Naive Bayes with scikit-learn. The corpus has text, label and split."""

import argparse
from functools import cache, partial

import polars as pl
from sklearn import feature_selection, naive_bayes
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.metrics import accuracy_score, classification_report, confusion_matrix
from sklearn.pipeline import make_pipeline

parser = argparse.ArgumentParser()
parser.add_argument("corpus")
parser.add_argument("--max-n", type=int, default=1)
parser.add_argument("--chars", action="store_true")
parser.add_argument("--select", default="chi2", choices=["chi2", "df", "none"])
parser.add_argument("--weight", default="count", choices=["count", "binary", "tf", "tfidf"])
parser.add_argument("--model", default="MultinomialNB")
parser.add_argument("--normalize", choices=["stem", "lemma"])
options = parser.parse_args()


def normalizing_tokenizer():
    """The fastest stemmer or lemmatizer, called once for each distinct word."""
    if options.normalize == "stem":
        from Stemmer import Stemmer

        normalize = cache(Stemmer("en", 0).stemWord)
    else:
        from simplemma import lemmatize

        normalize = cache(partial(lemmatize, lang="en"))
    words = CountVectorizer().build_tokenizer()
    return lambda text: list(map(normalize, words(text)))


table = pl.read_parquet(options.corpus, columns=["text", "label", "split"])
train, test = (table.filter(split=side) for side in ("train", "test"))
del table
steps = [
    CountVectorizer(
        min_df=2,
        tokenizer=options.normalize and normalizing_tokenizer(),
        analyzer="char_wb" if options.chars else "word",
        ngram_range=(3, 5) if options.chars else (1, options.max_n),
        binary=options.weight == "binary",
        max_features=20_000 if options.select == "df" else None,
    )
]
if options.select == "chi2":
    steps.append(feature_selection.SelectKBest(feature_selection.chi2, k=20_000))
if options.weight in ("tf", "tfidf"):
    full = options.weight == "tfidf"
    steps.append(TfidfTransformer(norm="l2" if full else "l1", use_idf=full, sublinear_tf=full))
model = make_pipeline(*steps, getattr(naive_bayes, options.model)())
labels = test["label"].to_numpy()
predicted = model.fit(train["text"], train["label"].to_numpy()).predict(test["text"])
classification_report(labels, predicted, zero_division=0)
confusion_matrix(labels, predicted)
print(f"{accuracy_score(labels, predicted):.3f}")
