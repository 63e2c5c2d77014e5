"""Word vectors: training, tests and queries.

We start from the raw text, and the peers from our tokens. A training case's notes are WordSim-353 /
SimLex-999 / analogies and their mean, from our scorer for both sides, outside the timed runs.
"""

import shutil
import subprocess
import sys

import polars as pl

from bench import case
from pipeline_lib import load_vectors
from pipeline_lib.core.arrays import as_strings
from pipeline_lib.prediction.word_vectors import normalizer
from pipeline_lib.settings.text import Mapping, Scanning
from pipeline_lib.settings.word_tests import read_word_test
from pipeline_lib.text.terms import terms_of
from pipeline_lib.vectors.scoring import score_tests

TESTS = ("wordsim353.tsv", "simlex999.txt", "questions-words.txt")
OURS = "results/experiments/default"
SLICE, TINY = 1000, 100
"""Numbers of articles. The whole corpus has about 6,500."""
# gensim drops the rest of a longer line.
LINE_TOKENS = 10_000


def articles(corpora, count):
    def build(path):
        pl.read_parquet(corpora.wikipedia()).head(count).write_parquet(path)

    return corpora.built(f"wikipedia-{count}.parquet", build) if count else corpora.wikipedia()


def ready_tokens(corpora, count):
    def build(path):
        texts = pl.read_parquet(articles(corpora, count))["text"]
        tokens, terms = terms_of(as_strings(texts), Scanning(), Mapping())
        with path.open("w", encoding="utf-8") as file:
            for number in range(tokens.documents):
                ids = tokens.between(number, number + 1).ids
                words = terms.take(ids[ids >= 0]).to_pylist()
                for start in range(0, len(words), LINE_TOKENS):
                    print(*words[start : start + LINE_TOKENS], file=file)

    return corpora.built(f"wikipedia-{count or 'all'}.tokens", build)


def hyperhyper_python(corpora):
    """hyperhyper brings a database layer, so it gets an environment of its own."""

    def build(path):
        subprocess.run([sys.executable, "-m", "venv", path], check=True)
        install = ["-m", "pip", "install", "--quiet", "hyperhyper==0.3.0"]
        subprocess.run([path / "bin/python", *install], check=True, capture_output=True)

    return corpora.built("hyperhyper-venv", build) / "bin/python"


def word_tests(corpora):
    return [str(corpora.data / "word-tests" / name) for name in TESTS]


def config(corpora, count, **vectors):
    corpus = {"path": str(articles(corpora, count)), "label": None}
    return {"corpus": corpus, "task": "embed", "vectors": vectors}


def quality(bench, path):
    tests = {file: read_word_test(file) for file in word_tests(bench.corpora)}
    found = score_tests(load_vectors(bench.folder / path).embedding, tests, normalizer({}), 30_000)
    scores = " / ".join(f"{test['score']:.3f}" for test in found["tests"].values())
    return f"{scores}, mean {found['score']:.3f}"


def compare(name, target, method, dim, count=None, hs=False, quick=False):
    size = f"{count:,} articles" if count else "Wikipedia"

    @case(f"{name}, {dim} dimensions, {size}", target, quick)
    def _(bench):
        vectors = {"method": method, "dim": dim} | ({"hs": True} if hs else {})
        # numba compiles once for each method and size, and an installation keeps the result.
        bench.workflow(config(bench.corpora, TINY // 4, **vectors))
        ours = bench.workflow(config(bench.corpora, count, **vectors))
        files = ready_tokens(bench.corpora, count), "peer.bin"
        if method == "svd":
            python = hyperhyper_python(bench.corpora)
            peer = bench.peer("hyperhyper_svd.py", *files, dim, python=python)
        else:
            peer = bench.peer("gensim_word2vec.py", *files, method, dim, *["hs"] * hs)
        return ours.noting(quality(bench, OURS)), peer.noting(quality(bench, "peer.bin"))


compare("SVD vectors", 5, "svd", 300)
compare("Skip-gram", 4, "skipgram", 100)
compare("CBOW", 2, "cbow", 100)
compare("Skip-gram, hierarchical softmax", 2, "skipgram", 100, hs=True)
compare("CBOW, hierarchical softmax", 2, "cbow", 100, hs=True)
for dim in (50, 128, 300):
    compare("Skip-gram", 4, "skipgram", dim)
    compare("CBOW", 2, "cbow", dim)
    compare("SVD vectors", 1, "svd", dim, SLICE)
    compare("Skip-gram", 4, "skipgram", dim, SLICE)
    compare("CBOW", 2, "cbow", dim, SLICE)
compare("SVD vectors", None, "svd", 100, TINY, quick=True)
compare("Skip-gram", None, "skipgram", 100, TINY, quick=True)


def saved(bench, count):
    """One set of vectors as our experiment's folder, as word2vec files and in gensim's form."""

    def build(path):
        for form, name in {"text": "vectors.txt", "binary": "vectors.bin"}.items():
            bench.workflow(config(bench.corpora, count, dim=300, export=form), cold=False)
            shutil.copytree(bench.folder / OURS, path, dirs_exist_ok=True)
            assert (path / name).exists()
        bench.peer("gensim_queries.py", path / "vectors.bin", "save", path / "vectors.kv")

    return bench.corpora.built(f"vectors-{count or 'all'}", build)


def compare_use(size, count, quick):
    @case(f"Vector tests, {size}", 1 if count is None else None, quick)
    def _(bench):
        file, tests = saved(bench, count) / "vectors.bin", word_tests(bench.corpora)
        vectors = {"method": "file", "path": str(file), "tests": tests}
        ours = bench.workflow(config(bench.corpora, 1, **vectors))
        return ours.noting(quality(bench, OURS)), bench.peer(
            "gensim_queries.py", file, "test", *tests
        )

    def query(name, action, words, our_file="", peer_file="vectors.kv"):
        @case(f"`lexmill {action}` on {name}, {size}", quick=quick)
        def _(bench):
            folder = saved(bench, count)
            ours = bench.lexmill(action, folder / our_file, *words)
            peer = bench.peer("gensim_queries.py", folder / peer_file, action, *words)
            return ours.noting(ours.output.split("\t")[0]), peer

    query("an experiment", "similar", ["city"])
    query("an experiment", "analogy", ["king", "man", "woman"])
    query("word2vec text", "similar", ["city"], "vectors.txt", "vectors.txt")
    query("word2vec binary", "similar", ["city"], "vectors.bin", "vectors.bin")

    def queries(how, call):
        @case(f"1,000 vector queries in Python, {how}, {size}", quick=quick)
        def _(bench):
            folder = saved(bench, count)
            code = (
                "import sys, pipeline_lib; vectors = pipeline_lib.load_vectors(sys.argv[1]); "
                f"words = vectors.embedding.terms[:1000].to_pylist(); {call}"
            )
            ours = bench.command(sys.executable, "-c", code, folder)
            return ours, bench.peer("gensim_queries.py", folder / "vectors.kv", "many", 1000)

    queries("one by one", "[vectors.similar(word) for word in words]")
    queries("as a list", "vectors.similar_each(words)")


compare_use("Wikipedia", None, quick=False)
compare_use(f"{TINY} articles", TINY, quick=True)
