"""How time and memory follow the corpus. These cases have no peer."""

import numpy as np
import polars as pl

from bench import case
from cases.naive_bayes import config

for size, name in {1000: "1 GB", 10_000: "10 GB"}.items():

    @case(f"Scale: NB, {name}", on_request=size > 1000)
    def _(bench, size=size):
        return bench.workflow(config(bench.corpora.grown(size))), None


@case("Scale: NB, 1 GB, 1-2-grams")
def _(bench):
    return bench.workflow(config(bench.corpora.grown(1000), words={"max_n": 2})), None


def _sentences(corpora, count):
    table = pl.scan_parquet(corpora.grown(1000)).select("label", pl.col("text").str.split(". "))
    table = table.head(count // 8).explode("text").head(count)
    return table.with_columns(pl.col("text").str.replace_all(r"\s+", " ")).collect()


for lines in (1_000_000, 10_000_000):

    @case(f"Scale: NB, {lines:,} lines")
    def _(bench, lines=lines):
        def build(path):
            short = _sentences(bench.corpora, lines // 2).with_columns(
                pl.col("text").str.split(" ")
            )
            halves = (pl.col("text").list.head(10), pl.col("text").list.tail(10))
            pl.concat(short.with_columns(half.list.join(" ")) for half in halves).write_csv(path)

        path = bench.corpora.built(f"lines-{lines}.csv", build)
        return bench.workflow(config(path, split={"folds": 0})), None


def many_files(corpora, files):
    def build(path):
        table = pl.read_parquet(corpora.grown(400), n_rows=files).select("text", "label")
        for label in table["label"].unique():
            (path / label).mkdir(parents=True)
        for number, (text, label) in enumerate(table.iter_rows()):
            (path / label / f"{number}.txt").write_text(text, encoding="utf-8")

    return corpora.built(f"files-{files}", build)


for files in (20_000, 200_000):

    @case(f"Scale: NB, {files:,} files")
    def _(bench, files=files):
        return bench.workflow(config(many_files(bench.corpora, files), split={"folds": 0})), None


for classes in (200, 2000):

    @case(f"Scale: NB, {classes:,} classes, 100 MB, 5 folds, every term")
    def _(bench, classes=classes):
        def build(path):
            table = pl.read_parquet(bench.corpora.grown(100))
            labels = np.random.default_rng(0).integers(classes, size=len(table))
            table.with_columns(label=labels).write_parquet(path)

        path = bench.corpora.built(f"classes-{classes}.parquet", build)
        return bench.workflow({"corpus": str(path)}), None
