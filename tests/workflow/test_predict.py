"""Every kind of model, from the workflow through `lexmill predict` and the Python API."""

import csv
import io
import json
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from sklearn import metrics
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.linear_model import Ridge

import pipeline_lib
from harness import BIN, EXAMPLE, Project
from pipeline_lib.core.arrays import as_strings
from pipeline_lib.errors import UserError
from pipeline_lib.prediction.explain import deciding_terms
from pipeline_lib.prediction.inputs import Reader
from pipeline_lib.prediction.model import Model

SEVERAL = {"label": "labels", "label_separator": ";"}
EXPERIMENTS = {
    "nb": {"select": {"score": "chi2", "keep": 500}},
    "nbsvm": {
        "features": {"words": {"max_n": 2, "max_df": 0.5}, "chars": {"scale": 0.5}},
        "model": {"method": "nbsvm"},
    },
    "pca": {"reduce": {"dim": 1000}, "model": {"method": "logistic"}},
    "means": {"features": {"vectors": {}}, "vectors": {"dim": 8}, "model": {"method": "svm"}},
    "several": {"corpus": SEVERAL, "model": {"method": "svm"}},
    "several_nb": {"corpus": SEVERAL},
    "number": {"corpus": {"label": "value"}, "task": "regress"},
}


@pytest.fixture(scope="module")
def corpus():
    """The example with HTML, a second label, a number, an empty text and unlabelled rows."""
    row, label = pl.int_range(pl.len()), pl.col("label")
    body = pl.when(row == 7).then(pl.lit("")).otherwise("<b>" + pl.col("text") + "</b> caf&eacute;")
    table = pl.read_csv(EXAMPLE).select(
        key=pl.format("k{}", row),
        body=body,
        label=pl.when(row % 50 != 3).then(label).replace("sport", "=sport"),
    )
    indoors = label.is_in(["cooking", "finance"])
    return table.with_columns(
        labels=pl.when(indoors).then(label + ";indoors").otherwise(label),
        value=label.str.len_chars() + 0.5,
    )


@pytest.fixture(scope="module")
def trained(tmp_path_factory, corpus):
    project = Project(tmp_path_factory.mktemp("trained"))
    corpus.write_csv(project.folder / "corpus.csv", separator=";")
    reading = {"path": "corpus.csv", "text": "body", "id": "key", "strip_html": True}
    project.run({"corpus": reading, "split": {"folds": 3}, "experiments": EXPERIMENTS})
    return project


def folder_of(project, name="nb"):
    return project.results / "experiments" / name


def outside_training(project, name):
    return pl.concat(project.table(table, name) for table in ("predictions", "unlabelled"))


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_the_api_gives_exactly_the_workflows_predictions(trained, corpus, name):
    expected = outside_training(trained, name)
    texts = expected.join(corpus, left_on="id", right_on="key", maintain_order="left")["body"]
    model = pipeline_lib.load_model(folder_of(trained, name))
    together = model.predict(texts.to_list())
    assert_frame_equal(together, expected.drop("id", "label"), check_exact=True)
    assert_frame_equal(model.predict([texts[5]]), together[5], check_exact=True)
    assert model.predict([], explain=2).schema == model.predict([None], explain=2).schema


def test_the_command_gives_them_from_a_copy_of_the_model(trained, project):
    shutil.copytree(folder_of(trained, "nbsvm") / "model", project.folder / "m {x}")
    done = project.lexmill("predict", "m {x}", trained.folder / "corpus.csv", "-o", "a/b.parquet")
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    got = pl.read_parquet(project.folder / "a/b.parquet")
    expected = outside_training(trained, "nbsvm").drop("label").sort("id")
    assert len(got) == 300
    assert_frame_equal(got.join(expected, "id", "semi").sort("id"), expected, check_exact=True)


def test_a_model_names_no_path(trained):
    text = (folder_of(trained) / "model/model.json").read_text()
    assert "corpus.csv" not in text
    assert trained.folder.name not in text


def test_standard_input_is_a_document_per_line_and_csv_is_safe_to_open(trained):
    lines = "the team won the match\n\nbake the dough in the oven\n"
    done = trained.lexmill("predict", folder_of(trained), "--top", "2", stdin=lines)
    rows = list(csv.DictReader(io.StringIO(done.stdout)))
    assert [row["id"] for row in rows] == ["stdin:1", "stdin:2", "stdin:3"]
    assert (rows[0]["predicted"], rows[2]["predicted"]) == ("'=sport", "cooking")
    assert set(rows[0]["terms"].split(";")) == {"team", "match"}
    assert rows[1]["terms"] == ""


def test_a_piped_table_becomes_json_lines_with_lists(trained, project):
    options = ["--corpus", "format: csv, text: note", "--explain", "-o", "out.jsonl"]
    table = "note\nbake the dough in the oven with butter\n"
    project.lexmill("predict", folder_of(trained, "several"), *options, "-", stdin=table)
    row = json.loads((project.folder / "out.jsonl").read_text())
    assert row["predicted"] == ["cooking", "indoors"]
    assert len(row["terms"]) == len(row["contributions"]) > 0


def test_a_closed_pipe_is_quiet(trained, project):
    (project.folder / "many.txt").write_text("the team won\n" * 20_000)
    command = [BIN / "lexmill", "predict", folder_of(trained), project.folder / "many.txt"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, env=project.env, **pipes) as process:
        assert process.stdout.readline() == b"id,predicted,confidence\n"
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_a_bad_second_input_leaves_the_earlier_output_whole(trained, project):
    project.write_csv("bad.csv", [["x", "y"]], header=["a", "b"])
    (project.folder / "out.csv").write_text("earlier")
    inputs = [trained.folder / "corpus.csv", "bad.csv"]
    done = project.lexmill("predict", folder_of(trained), *inputs, "--output", "out.csv")
    assert done.returncode == 1
    assert "no column `body`" in done.stderr
    assert "--corpus" in done.stderr
    assert "Traceback" not in done.stderr
    assert (project.folder / "out.csv").read_text() == "earlier"
    assert {path.name for path in project.folder.iterdir()} == {"bad.csv", "out.csv"}


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_contributions_add_up_to_the_decision(trained, name):
    model = Model.load(folder_of(trained, name))
    texts = ["the team bakes the bread and buys shares", "stars in the soil", "", "zzzz"]
    analysis = model.analyse(as_strings(texts))
    added = analysis.scores[0] - model.linear.bias
    predicted = model.label(analysis)["predicted"][0].as_py()
    explained = deciding_terms(model, texts, 1000)
    shares = [share for _, share in explained[0]]
    assert [abs(share) for share in shares] == sorted(map(abs, shares), reverse=True)
    assert len({term for term, _ in explained[0]}) == len(shares) or name == "nbsvm"
    assert explained[2:] == [[], []]
    assert deciding_terms(model, texts, 2)[0] == explained[0][:2]
    if name == "number":
        assert sum(shares) == pytest.approx(added[0])
    elif name.startswith("several"):
        lead = sum(added[model.decision.classes.index(label)] for label in predicted)
        assert sum(shares) >= lead - 1e-6
    else:
        # The terms that spoke against the winner are those that speak for the runner-up.
        second, first = np.argsort(analysis.scores[0])[-2:]
        bias = np.full(len(added), -1e9)
        bias[[first, second]] = 0, 1e6
        swapped = replace(model, linear=replace(model.linear, bias=bias))
        against = sum(share for _, share in deciding_terms(swapped, texts, 1000)[0])
        assert sum(shares) - against == pytest.approx(added[first] - added[second], abs=1e-5)


def test_the_counts_are_a_document_term_matrix(trained, corpus):
    counts = pipeline_lib.load_counts(folder_of(trained))
    assert counts.ids == corpus["key"].to_list()
    assert counts.sides.count("unlabelled") == 6
    assert counts.labels[0] == [corpus["label"][0]]
    words = ["the", "team", "oven"]
    expected = CountVectorizer(vocabulary=words, token_pattern=r"\w[\w']*").transform(
        corpus["body"]
    )
    got = counts.matrix[:, [counts.vocabulary.index(word) for word in words]]
    assert np.array_equal(got.toarray(), expected.toarray())
    assert " the " in pipeline_lib.load_counts(folder_of(trained, "nbsvm"), "chars").vocabulary
    with pytest.raises(UserError, match="no counts of chars"):
        pipeline_lib.load_counts(folder_of(trained), "chars")


def test_regression_equals_scikit_learn_on_the_same_counts(trained):
    counts = pipeline_lib.load_counts(folder_of(trained, "number"))
    train, test = (np.flatnonzero(np.array(counts.sides) == side) for side in ("train", "test"))
    rows = TfidfTransformer(sublinear_tf=True).fit(counts.matrix[train]).transform(counts.matrix)
    ridge = Ridge().fit(rows[train], [float(counts.labels[row][0]) for row in train])
    table, scores = trained.table("predictions", "number"), trained.metrics("number")
    assert table["predicted"].to_numpy() == pytest.approx(ridge.predict(rows[test]), abs=0.01)
    assert scores["test_r2"] == pytest.approx(metrics.r2_score(table["label"], table["predicted"]))
    assert scores["test_r2"] > scores["baseline"]["r2"] + 0.1


@pytest.mark.parametrize("name", ["several", "several_nb"])
def test_several_labels_are_scored_from_their_predictions(trained, name):
    table, scores = trained.table("predictions", name), trained.metrics(name)
    truth, said = (
        [[label in labels for label in scores["corpus"]["classes"]] for labels in table[column]]
        for column in ("label", "predicted")
    )
    assert table["predicted"].list.len().min() == 1
    assert scores["test_score"] == pytest.approx(metrics.f1_score(truth, said, average="micro"))
    assert scores["test_score"] > 0.6


def test_a_dim_above_the_rank_is_lowered_and_said(trained):
    scores = trained.metrics("pca")
    assert any("`reduce.dim` was lowered from 1,000" in note for note in scores["notes"])
    assert scores["test_accuracy"] > 0.6


def test_the_same_kind_of_file_and_plain_ones_are_read(trained, project):
    model = Model.load(folder_of(trained))
    files = {
        "same.csv": "body;key\n<i>one</i>;7\n",
        "no-id.csv": "x;body\n1;two\n",
        "plain.csv": 'x,text\n1,"three; <b>3</b>"\n',
        "other.jsonl": '{"body": "four"}\n',
        "lines.txt": "five\nsix\n",
    }
    for name, text in files.items():
        (project.folder / name).write_text(text)
    reader = Reader(model.reading, model.formats, {})
    got = pl.concat(reader.read(reader.list_inputs([str(project.folder / name) for name in files])))
    assert got["text"].to_list() == ["one", "two", "three; 3", "four", "five", "six"]
    assert got["id"].to_list()[:3] == ["7", "no-id.csv:1", "plain.csv:1"]
    assert reader.notes == ["plain.csv: read the column `text` alone."]
