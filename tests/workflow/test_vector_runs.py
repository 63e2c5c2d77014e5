"""Word vectors through real runs."""

import csv
import shutil

import numpy as np
import polars as pl
import pytest
from gensim.models import KeyedVectors

import pipeline_lib
from harness import EXAMPLE, Project

TESTS = ["pairs.tsv", "analogies.txt"]
EMBED = {"task": "embed"}
CONFIG = {
    "corpus": "corpus.csv",
    "vectors": {"tests": TESTS},
    "experiments": {
        "svd": EMBED
        | {"publish": "all", "sweep": {"vectors.dim": [20, 5000], "vectors.power": [0, 1]}},
        "phrases": EMBED
        | {
            "terms": {"normalize": "stem"},
            "phrases": {"score": "llr"},
            "vectors": {"method": "skipgram", "export": "binary"},
        },
        "file": EMBED | {"vectors": {"method": "file", "path": "glove.txt"}},
    },
}
GLOVE = "King 1 1 0\nman 0 1 0\nwoman 0 0 1\nqueen 1 0 1\nteam -1 1 0\nteams -1 2 0\ngame -1 0 1\n"


def example_rows():
    with EXAMPLE.open(encoding="utf-8", newline="") as file:
        return [(row["text"], row["label"]) for row in csv.DictReader(file)]


def matrix_of(table):
    return table["vector"].to_numpy()


@pytest.fixture(scope="module")
def embedded(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("vectors"))
    treats = [(f"Ice cream, {text}", label) for text, label in example_rows()[:20]]
    project.write_csv("corpus.csv", example_rows() + treats)
    (project.folder / "glove.txt").write_text(GLOVE)
    pairs = "Team\tgame\t9\nteam\tmoney\t2\nmoney\tdays\t3\nking\tqueen\t8\nman\tqueen\t1\n"
    (project.folder / "pairs.tsv").write_text(pairs)
    questions = ": royals\nMan king Woman queen\n" + "man king woman zzz\n" * 9
    (project.folder / "analogies.txt").write_text(questions)
    return project, project.run(CONFIG)


def test_a_sweep_counts_once_and_publishes_its_best_mean(embedded):
    project, finished = embedded
    assert (finished.computed.count("contexts"), finished.computed.count("svd")) == (1, 2)
    board = project.leaderboard().filter(experiment="svd")
    assert board.filter("best")["vector_score"].item() == board["vector_score"].max()
    assert board["dim"].to_list() == [20, 20, *board["vocabulary"][:2]]
    runs = project.results / "experiments/svd/runs"
    assert "lowered from 5000" in (runs / "3/metrics.json").read_text()
    plain, scaled = (matrix_of(pl.read_parquet(runs / f"{n}/vectors.parquet")) for n in (1, 2))
    np.testing.assert_allclose(plain.T @ plain, np.eye(20), atol=1e-5)
    np.testing.assert_allclose(scaled, plain * np.linalg.norm(scaled, axis=0), atol=1e-4)


def test_gensim_loads_the_export_with_its_phrases(embedded):
    project, _ = embedded
    table = project.table("vectors", "phrases")
    path = project.results / "experiments/phrases/vectors.bin"
    theirs = KeyedVectors.load_word2vec_format(str(path), binary=True)
    assert np.array_equal(theirs["ice_cream"], matrix_of(table.filter(term="ice cream"))[0])
    assert len(project.metrics("phrases")["loss"]) == 5


def test_pretrained_vectors_are_tested_with_coverage(embedded):
    project, _ = embedded
    assert project.table("vectors", "file")["term"][0] == "King"
    row = project.leaderboard().filter(experiment="file").row(0, named=True)
    assert (row["analogies_accuracy"], row["analogies_coverage"]) == (1, 0.1)
    assert row["pairs_coverage"] == 0.6
    assert project.metrics("file")["tests"]["analogies"]["sections"]["royals"]["covered"] == 1


def test_queries_normalize_words_wherever_the_folder_lies(embedded, tmp_path):
    project, _ = embedded
    moved = shutil.copytree(project.results / "experiments/phrases", tmp_path / "moved")
    expected = pipeline_lib.load_vectors(moved).similar("ice cream", top=3)
    for path in (moved, moved / "vectors.parquet", moved / "vectors.bin"):
        lines = project.lexmill("similar", path, "Ice Creams", "--top", "3").stdout.splitlines()
        assert lines == [f"{term}\t{score:.4f}" for term, score in expected]
    answer = project.lexmill("analogy", "results/experiments/file", "king", "man", "woman")
    assert answer.stdout.startswith("queen\t")
    unknown = project.lexmill("similar", "results/experiments/svd", "teem")
    assert unknown.returncode == 1 and "'team'" in unknown.stderr
    assert "Traceback" not in unknown.stderr + project.lexmill("similar", "none.txt", "a").stderr


def test_edited_files_rerun_only_what_reads_them(embedded, tmp_path):
    project = Project(shutil.copytree(embedded[0].folder, tmp_path / "copy"))
    (project.folder / "pairs.tsv").write_text("team\tgame\t9\n")
    (project.folder / "glove.txt").write_text(GLOVE.replace("King", "Rook"))
    assert set(project.run(CONFIG).computed) == {"pretrained", "vectors", "results", "publish"}
    assert project.table("vectors", "file")["term"][0] == "Rook"
    assert "`pairs` has no score" in " ".join(project.metrics("svd")["notes"])


@pytest.mark.parametrize(
    ("vectors", "message"),
    [
        ({"tests": ["corpus.csv"]}, "corpus.csv, line 1"),
        ({"method": "file", "path": "no.bin"}, "no.bin"),
    ],
)
def test_bad_files_stop_the_run_before_any_job(project, vectors, message):
    project.write_csv("corpus.csv", [("good tea", "a")])
    assert message in project.fail({"corpus": "corpus.csv", "task": "embed", "vectors": vectors})
    assert not list(project.results.glob("cache/*/*/done.json"))


def test_feature_vectors_learn_from_unlabelled_but_not_from_test_documents(project):
    (project.folder / "glove.txt").write_text(GLOVE)
    config = {
        "split": {"column": "split", "folds": 0},
        "features": {"words": None, "vectors": {}},
        "model": {"method": "logistic"},
        "experiments": {
            "svd": {},
            "cbow": {"vectors": {"method": "cbow"}},
            "file": {"vectors": {"method": "file", "path": "glove.txt"}},
        },
    }
    rows = example_rows()
    training = [(*row, "train") for number, row in enumerate(rows) if number % 7]
    unlabelled = [("quokka " * 9, "", "train")]

    def models(extra, cores, shards):
        tests = [(text + extra, label, "test") for text, label in rows[::7]]
        project.write_csv("corpus.csv", tests + unlabelled + training, ("text", "label", "split"))
        project.run(config | {"corpus": {"path": "corpus.csv", "shards": shards}}, cores=cores)
        return {path: path.read_bytes() for path in project.results.glob("experiments/*/model/*")}

    first = models("", cores=2, shards=1)
    assert project.leaderboard().filter(experiment="svd")["test_accuracy"].item() > 0.5
    assert "quokka" in project.table("model/vectors", "svd")["term"]
    assert "quokka" in project.table("model/vectors", "cbow")["term"]
    assert project.table("model/vectors", "file")["term"][0] == "king"
    assert models(" aardvark team" * 30, cores=1, shards=2) == first
    saved = pipeline_lib.load_model(project.results / "experiments/svd/model")
    texts = [text + " aardvark team" * 30 for text, _ in rows[::7]]
    assert list(saved.predict(texts)["predicted"]) == list(
        project.table("predictions", "svd")["predicted"]
    )
