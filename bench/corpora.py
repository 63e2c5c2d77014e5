"""The real corpora, and larger ones built from them.

LEXMILL_DATA must hold:
- 20news-bydate.tar.gz: 20news-bydate/train and /test, a folder per class, Latin-1
- imdb.parquet: text, label, rating, split
- reuters.parquet: id, text, labels, split (ModApte, 90 classes)
- wikipedia.parquet: id, title, text (about 100 MB)
- as-saved/waimai.csv: label, review (Chinese)
- word-tests/: wordsim353.tsv, simlex999.txt, questions-words.txt
"""

import itertools
import shutil
import tarfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

HEAPS_EXPONENT = 0.6
SWAPPED_SHARE = 0.1
ROWS_PER_GROUP = 20_000
SPACE = pa.scalar(" ", pa.large_string())


@dataclass(frozen=True)
class Corpora:
    data: Path
    work: Path

    def imdb(self):
        return self.data / "imdb.parquet"

    def reuters(self):
        return self.data / "reuters.parquet"

    def wikipedia(self):
        return self.data / "wikipedia.parquet"

    def built(self, name, build):
        """The path of a file or folder that `build(path)` makes once."""
        path = self.work / name
        if not path.exists():
            partial = self.work / f"partial-{name}"
            shutil.rmtree(partial, ignore_errors=True)
            self.work.mkdir(parents=True, exist_ok=True)
            build(partial)
            partial.rename(path)
        return path

    def newsgroups(self):
        """The folder that holds train/ and test/."""

        def unpack(path):
            with tarfile.open(self.data / "20news-bydate.tar.gz") as archive:
                archive.extractall(path, filter="data")

        return self.built("newsgroups", unpack) / "20news-bydate"

    def newsgroups_table(self):
        """The same posts as text, label, split."""

        def build(path):
            files = sorted(self.newsgroups().glob("*/*/*"))
            rows = [(file.read_text("latin-1"), file.parts[-2], file.parts[-3]) for file in files]
            pl.DataFrame(rows, ["text", "label", "split"], orient="row").write_parquet(path)

        return self.built("newsgroups.parquet", build)

    def grown(self, megabytes):
        """text, label, split: varied copies of IMDB and 20 Newsgroups, a fifth for testing."""

        def build(path):
            writer, left = None, megabytes * 10**6
            for copy in self._copies():
                copy = copy.filter(pl.col("text").str.len_bytes().cast(pl.Int64).cum_sum() <= left)
                table = copy.to_arrow()
                writer = writer or pq.ParquetWriter(path, table.schema)
                writer.write_table(table, ROWS_PER_GROUP)
                left -= copy["text"].str.len_bytes().sum()
                if left < 10**6:
                    return writer.close()
            return None

        return self.built(f"grown-{megabytes}.parquet", build)

    def _copies(self):
        """The real text, then endless copies whose words and word pairs keep growing.

        A tenth of the words are swapped for others of like frequency, which makes new pairs. Enough
        words that occur once get a new ending for the vocabulary to follow Heaps' law.
        """
        sources = [pl.read_parquet(path) for path in (self.imdb(), self.newsgroups_table())]
        real = pl.concat(source.select("text", "label") for source in sources)
        real = real.sample(fraction=1, shuffle=True, seed=0).with_columns(
            split=pl.when(pl.int_range(pl.len()) % 5 == 0)
            .then(pl.lit("test"))
            .otherwise(pl.lit("train"))
        )
        yield real
        pieces = real["text"].str.split(" ")
        counts = pieces.explode().value_counts().sort("count", "text", descending=True)
        words, once = counts["text"], np.flatnonzero(counts["count"].to_numpy() == 1)
        ids = pieces.explode().cast(pl.Enum(words)).to_physical().to_numpy().astype(np.int32)
        once = once[words.gather(once).str.contains("^[A-Za-z]+[.,]?$").to_numpy()]
        known = words.str.to_lowercase().str.extract_all(r"\w+").explode().n_unique()
        offsets = np.concatenate([[0], pieces.list.len().to_numpy().cumsum()]).astype(np.int64)
        for number in itertools.count(1):
            random = np.random.default_rng(number)
            fresh = known * ((number + 1) ** HEAPS_EXPONENT - number**HEAPS_EXPONENT)
            renamed = random.choice(once, min(int(fresh), len(once)), replace=False)
            ending = "".join(chr(97 + int(digit)) for digit in str(number))
            new = words.gather(renamed).str.replace("^[A-Za-z]+", "${0}q" + ending)
            own = words.clone().scatter(renamed, new)
            varied = ids.copy()
            places = random.integers(len(ids), size=int(SWAPPED_SHARE * len(ids)))
            ranks = (ids[places] + 1) * np.exp(random.normal(0, 0.5, len(places)))
            varied[places] = np.minimum(ranks, len(words) - 1)
            lists = pa.LargeListArray.from_arrays(offsets, own.to_arrow().take(varied))
            yield real.with_columns(text=pl.Series(pc.binary_join(lists, SPACE)))
