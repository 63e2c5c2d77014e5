"""Text to evaluated Naive Bayes, with each way to count, weight and select."""

from bench import BIN, ROOT, case

EXAMPLE = {"corpus": str(ROOT / "config/example/articles.csv")}


def config(corpus, words=None, **blocks):
    """min_df 2, the top 20,000 by chi-square, no folds."""
    return {
        "corpus": str(corpus),
        "split": {"column": "split", "folds": 0},
        "features": {"words": {"min_df": 2} | (words or {})},
        "select": {"score": "chi2", "keep": 20_000},
    } | blocks


def compare(name, corpus, peer=(), target=1.0, quick=False, **blocks):
    @case(name, target, quick)
    def _(bench):
        path = corpus(bench.corpora)
        return bench.workflow(config(path, **blocks)), bench.peer("sklearn_nb.py", path, *peer)


def imdb(corpora):
    return corpora.imdb()


def grown(megabytes):
    return lambda corpora: corpora.grown(megabytes)


BIGRAMS = {"words": {"max_n": 2}, "peer": ("--max-n", 2)}
compare("NB, 400 MB", grown(400), target=3)
compare("NB, 1 GB", grown(1000), target=3.5)
compare("NB, 400 MB, 1-2-grams", grown(400), target=6, **BIGRAMS)
compare("NB, IMDB", imdb, quick=True)
compare("NB, IMDB, 1-2-grams", imdb, quick=True, **BIGRAMS)
compare("NB, 5 MB", grown(5), target=None, quick=True)
compare(
    "NB, IMDB, character 3-5-grams",
    imdb,
    ["--chars"],
    features={"words": None, "chars": {"min_df": 2}},
)
# scikit-learn lacks several of these, and then runs its nearest one. It has mutual information,
# but takes over eight minutes for it, so the peer there is its much faster chi-square.
for score, nearest in {"df": "df", "mi": "chi2", "pmi": "chi2"}.items():
    compare(
        f"NB, IMDB, selection by {score}",
        imdb,
        ["--select", nearest],
        select={"score": score, "keep": 20_000},
    )
for weight, nearest in {
    "binary": "binary", "tf": "tf", "log_tf": "tf",
    "log_tf_idf": "tfidf", "tfidf": "tfidf", "bm25": "tfidf",
}.items():  # fmt: skip
    compare(f"NB, IMDB, weight {weight}", imdb, ["--weight", nearest], words={"weight": weight})
for method, peer in {
    "bernoulli_nb": ["--model", "BernoulliNB"],
    "complement_nb": ["--model", "ComplementNB", "--weight", "tfidf"],
}.items():
    compare(f"{method}, IMDB", imdb, peer, model={"method": method})


@case("24 NB settings x 5 folds, 20 Newsgroups", target=10)
def _(bench):
    folder = bench.corpora.newsgroups()
    corpus = {"path": str(folder / "train"), "test": str(folder / "test"), "encoding": "latin-1"}
    sweep = {
        "features.words.max_n": [1, 2],
        "select.keep": [1000, 5000, 20_000, 40_000],
        "model.alpha": [0.01, 0.1, 1],
    }
    experiment = {"select": {"score": "chi2"}, "sweep": sweep}
    ours = bench.workflow({"corpus": corpus, "experiments": {"sweep": experiment}})
    return ours, bench.peer("sklearn_sweep.py", folder)


@case("NB, IMDB, through `lexmill run`")
def _(bench):
    path = bench.corpora.imdb()
    ours = bench.workflow(config(path), command=[BIN / "lexmill", "run"])
    return ours, bench.peer("sklearn_nb.py", path)


@case("NB, IMDB, again after `alpha` changes", quick=True)
def _(bench):
    path = bench.corpora.imdb()
    bench.workflow(config(path))
    ours = bench.workflow(config(path, model={"alpha": 0.5}), cold=False)
    return ours, bench.peer("sklearn_nb.py", path)


@case("NB on the bundled example, beside a run with nothing to do", target=1 / 7, quick=True)
def _(bench):
    return bench.workflow(EXAMPLE), bench.workflow(EXAMPLE, cold=False)
