"""Tokens in three scripts, stems, lemmas, parts of speech and collocations."""

import string
import sys

import polars as pl

from bench import ROOT, case

CYRILLIC = "абцдефгхийклмнопяртсувшжыз"
SPLIT = {"split": {"column": "split", "folds": 0}}


def english(corpora):
    return pl.read_parquet(corpora.wikipedia(), columns=["text"])["text"]


def russian(corpora):
    """Wikipedia in Cyrillic letters, which has the bytes of Russian and a natural vocabulary."""
    letters = list(string.ascii_letters), list(CYRILLIC + CYRILLIC.upper())
    return english(corpora).str.replace_many(*letters)


def chinese(corpora):
    """Real reviews, a hundred to a document, repeated."""
    reviews = pl.read_csv(corpora.data / "as-saved/waimai.csv")["review"].to_list()
    documents = ["\n".join(reviews[start : start + 100]) for start in range(0, len(reviews), 100)]
    return pl.Series("text", documents * 120)


def sample(corpora, texts, megabytes):
    def build(path):
        own = texts(corpora)
        own.filter(own.str.len_bytes().cum_sum() <= megabytes * 10**6).to_frame().write_parquet(
            path
        )

    return corpora.built(f"{texts.__name__}-{megabytes}.parquet", build)


def sentences(corpora, corpus):
    """The corpus as ready tokens, a sentence per line."""

    def build(path):
        lines = pl.read_parquet(corpus)["text"].str.replace_all(r"[.!?]\s", "\n").str.split("\n")
        words = lines.explode().str.to_lowercase().str.extract_all(r"\w+").list.join(" ")
        path.write_text("\n".join(words.filter(words != "")), encoding="utf-8")

    return corpora.built(f"{corpus.stem}-sentences.txt", build)


def scripts(texts, megabytes, quick):
    name = f"Tokenizing {texts.__name__.title()} against English, {megabytes} MB each"

    @case(name, target=0.5, quick=quick)
    def _(bench):
        paths = [sample(bench.corpora, own, megabytes) for own in (texts, english)]
        program = ROOT / "bench/tokenize_only.py"
        timings = [bench.command(sys.executable, program, path) for path in paths]
        return tuple(timing.noting(timing.output.strip()) for timing in timings)


def normalized(normalize, name, corpus, target, quick):
    @case(f"NB with {normalize}s, {name}", target, quick)
    def _(bench):
        path = corpus(bench.corpora)
        blocks = {"terms": {"normalize": normalize}, "features": {"words": {"min_df": 2}}}
        ours = bench.workflow({"corpus": str(path)} | SPLIT | blocks)
        return ours, bench.peer("sklearn_nb.py", path, "--select", "none", "--normalize", normalize)


def collocations(name, corpus, target, quick):
    @case(f"Collocations, {name}", target, quick)
    def _(bench):
        path = corpus(bench.corpora)
        ours = bench.workflow(
            {"corpus": {"path": str(path), "label": None}, "task": "collocations"}
        )
        table = pl.read_parquet(bench.results / "experiments/default/collocations.parquet")
        peer = bench.peer("gensim_phrases.py", sentences(bench.corpora, path))
        return ours.noting(f"{len(table):,} phrases"), peer


for script in (russian, chinese):
    scripts(script, 5, quick=True)
    scripts(script, 100, quick=False)
for step in ("stem", "lemma"):
    normalized(step, "IMDB", lambda corpora: corpora.imdb(), 1, quick=True)
    normalized(step, "400 MB", lambda corpora: corpora.grown(400), 3, quick=False)
collocations("5 MB", lambda corpora: sample(corpora, english, 5), None, quick=True)
collocations("Wikipedia", lambda corpora: corpora.wikipedia(), 3, quick=True)


@case("Tagging, 3 MB (needs spaCy)", target=None, on_request=True)
def _(bench):
    path = sample(bench.corpora, english, 3)
    corpus = {"path": str(path), "label": None}
    ours = bench.workflow({"corpus": corpus, "task": "collocations", "terms": {"pos": ["NOUN"]}})
    return ours, bench.peer("spacy_nouns.py", path)
