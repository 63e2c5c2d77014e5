"""Measures lemmas and the noun filter against a Universal Dependencies treebank.

    python bench/treebank.py en_ewt-ud-test.conllu

Each sentence goes through lexmill as raw text. A token is scored if it is also one word of the
treebank, other than punctuation. The rest, such as `don't`, which the treebank splits, are counted.
"""

import argparse
import unicodedata
from pathlib import Path

import polars as pl

from pipeline_lib.core.arrays import as_strings
from pipeline_lib.settings.resources import find_tagger
from pipeline_lib.settings.text import Mapping, Scanning
from pipeline_lib.text.spans import find_spans
from pipeline_lib.text.tokenize import tokenize
from pipeline_lib.text.words import map_words


def read_treebank(path):
    """The sentences, and each word with its byte span in them, its lemma and its tag."""
    texts, rows, before = [], [], 0
    for block in unicodedata.normalize("NFC", path.read_text("utf-8")).strip().split("\n\n"):
        lines = block.split("\n")
        text = next(line for line in lines if line.startswith("# text = ")).partition(" = ")[2]
        data, at = text.encode(), 0
        for number, form, lemma, tag, *_ in (line.split("\t") for line in lines if line[0] != "#"):
            if number.isdigit() and (start := data.find(form.encode(), at)) >= 0:
                at = start + len(form.encode())
                rows.append((before + start, before + at, form, lemma, tag))
        texts.append(text)
        before += len(data)
    return texts, pl.DataFrame(rows, ["start", "end", "form", "lemma", "tag"], orient="row")


def terms(texts, scanning, mapping):
    tokens, words = tokenize(texts, scanning)
    return map_words(pl.Series(words), mapping).gather(tokens.ids)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("treebank", type=Path)
    parser.add_argument("--tagger", default="en_core_web_sm")
    options = parser.parse_args()
    sentences, gold = read_treebank(options.treebank)
    texts, tagger = as_strings(sentences), find_tagger(options.tagger)
    tagged = Scanning(False, None, False, tagger.name, tagger.version, str(tagger.folder))
    spans = find_spans(texts, Scanning())
    filters = (("NOUN",), ("NOUN", "PROPN"))
    ours = pl.DataFrame(
        {
            "start": spans.starts.astype(int),
            "end": spans.ends.astype(int),
            "dictionary": terms(texts, Scanning(), Mapping(normalize="lemma")),
            "in context": terms(texts, tagged, Mapping(normalize="lemma", tagged=True)),
        }
        | {str(pos): terms(texts, tagged, Mapping(tagged=True, pos=pos)) for pos in filters}
    )
    both = ours.join(gold, on=["start", "end"], how="full")
    words = both.filter(pl.col("start").is_not_null(), pl.col("tag") != "PUNCT")
    print(f"{len(ours):,} tokens, {len(words):,} of them words of the treebank")
    # A lemma of `_` marks the second half of a mistyped word.
    known = words.filter(pl.col("lemma") != "_")
    for name in ("dictionary", "in context"):
        right = known[name] == known["lemma"].str.to_lowercase()
        print(f"lemmas, {name}: {right.mean():.2%} of {len(known):,}")
    for pos in filters:
        kept, wanted = both[str(pos)].is_not_null(), both["tag"].is_in(pos).fill_null(False)
        hits = (kept & wanted).sum()
        precision, recall = hits / kept.sum(), hits / wanted.sum()
        print(f"{' + '.join(pos)}: precision {precision:.2%}, recall {recall:.2%}")


if __name__ == "__main__":
    main()
