import json
from argparse import Namespace
from pathlib import Path

import pytest
import yaml

from harness import ROOT
from pipeline_lib.cli.init import init
from pipeline_lib.errors import UserError
from pipeline_lib.plan.project import load_config
from pipeline_lib.plan.sources import list_corpus
from pipeline_lib.reading.account import Reading
from pipeline_lib.reading.corpus import open_sources, read_tables

ROWS = [
    (f"story {number}, which is long; very", ("ham", "spam")[number % 2]) for number in range(30)
]


def lines(pattern, header=""):
    return header + "".join(pattern.format(*row, n) + "\n" for n, row in enumerate(ROWS))


@pytest.fixture
def start(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def start(files, output="lexmill.yaml", force=False):
        for name, content in files.items():
            Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
        init(Namespace(corpus=list(files), output=Path(output), force=force))
        return load_config([Path(output)], {}).runs[0].settings

    return start


def pairs(corpus):
    reading = Reading(corpus, blank_lines=True)
    blocks = read_tables(open_sources(list_corpus(corpus).files, reading), reading)
    return [(row["text"], *row["labels"]) for block in blocks for row in block.to_pylist()]


FILES = {
    "named.csv": lines('{2},"{0}",{1}', "Reviews of May\n\nid,Review,Sentiment\n"),
    "unusual.csv": lines('{1},"{0}",,', "v1,v2,,\n"),
    "no extension": lines("{1}\t{0}"),
    "quotes.csv": lines("{1};'{0}'"),
    "excel.txt": lines("{0}\t{1}", "Nachricht\tArt\n").encode("utf-16"),
    "fast.txt": lines("__label__{1} {0}"),
    "null.json": json.dumps([{"no": label, "01": text} for text, label in ROWS]),
}


@pytest.mark.parametrize("name", FILES)
def test_the_written_config_reads_the_corpus(start, capsys, name):
    assert pairs(start({name: FILES[name]}, "configs/my.yaml").corpus) == ROWS
    shown = " ".join(capsys.readouterr().out.split())
    assert "Documents: 30 Classes: 2 15 ham 15 spam" in shown


def test_it_writes_the_recommended_experiments_and_overwrites_only_on_request(start):
    files = {"a.csv": FILES["named.csv"]}
    start(files)
    written, recommended = (
        yaml.safe_load(path.read_bytes())["experiments"]
        for path in (Path("lexmill.yaml"), ROOT / "config/config.yaml")
    )
    assert written == recommended
    with pytest.raises(UserError, match="--force"):
        start(files)
    assert start({"b.csv": FILES["unusual.csv"]}, force=True).corpus.text == ("v2",)


def test_an_encoding_is_asked_for_and_never_guessed(start, capsys):
    settings = start({"a.csv": (FILES["unusual.csv"] + "ham,café\n").encode("latin-1")})
    assert (settings.corpus.encoding, settings.corpus.encoding_errors) == ("utf-8", "stop")
    assert "line 32" in capsys.readouterr().out
    config = Path("lexmill.yaml")
    config.write_text(config.read_text().replace("# encoding:", "encoding:"))
    assert pairs(load_config([config], {}).runs[0].settings.corpus)[-1] == ("café", "ham")


def test_the_task_follows_the_labels(start):
    assert start({"a.txt": lines("{0}")}, "a.yaml").task == "embed"
    assert start({"b.csv": lines('"{0}",{2}.5', "text,score\n")}, "b.yaml").task == "regress"
    named = start({"pos.txt": "good\n", "neg.txt": "bad\n"}, "c.yaml")
    assert pairs(named.corpus) == [("good", "pos"), ("bad", "neg")]


def test_a_split_column_and_several_labels_are_found(start):
    settings = start({"a.csv": "text,tags,part\nsome,a|b,train\nwords,b,test\nhere,a,train\n"})
    assert (settings.split.column, settings.corpus.label_separator) == ("part", "|")


@pytest.mark.parametrize(
    ("name", "documents"),
    [
        ("10kgnad.csv", "1,028"), ("SMSSpamCollection", "5,574"), ("cooking.txt", "15,404"),
        ("news.xlsx", "7,628"), ("spam.csv", "5,572"), ("waimai.csv", "11,987"),
    ],
)  # fmt: skip
def test_real_files(real_data, tmp_path, capsys, name, documents):
    corpus = [str(real_data / "as-saved" / name)]
    init(Namespace(corpus=corpus, output=tmp_path / "a.yaml", force=False))
    assert f"Documents:  {documents}\n" in capsys.readouterr().out
