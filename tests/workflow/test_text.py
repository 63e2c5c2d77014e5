"""Phrases, tags and hypernyms, from the config to the results and to `lexmill predict`."""

import json
import random
import shutil

import polars as pl
import pytest
import yaml

from harness import EXAMPLE, ROOT, Project

FILLER = [f"word{number}" for number in range(40)]
PHRASES = {"score": "llr", "max_words": 3}
CONFIG = {
    "corpus": "corpus.csv",
    "split": {"column": "side", "folds": 0},
    "experiments": {
        "model": {
            "phrases": PHRASES,
            "terms": {"thesaurus": "thesaurus.csv", "hypernym_mode": "beside"},
        },
        "table": {"task": "collocations", "phrases": {"max_words": 3}},
    },
}


def rows():
    """Both classes use `ice` and `cream`. Only their order, and the animal, tell them apart."""
    rng = random.Random(0)
    for number in range(120):
        label, words, animal = [("sweet", "ice cream", "cat"), ("odd", "cream, ice", "dog")][
            number % 2
        ]
        side = "test" if number >= 100 else "train"
        extra = "bank of england" if side == "train" else "secret plan"
        a, b, c = rng.sample(FILLER, 3)
        yield f"{a} {words} of the {b} {extra}. {c}, {animal}", label, side


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("phrases"))
    project.write_csv("corpus.csv", rows(), ("text", "label", "side"))
    (project.folder / "thesaurus.csv").write_text("dog,canine\nwolf,canine\ncat,feline\n")
    project.run(CONFIG)
    return project


def predict(project, experiment, texts):
    project.write_csv("new.csv", [[text] for text in texts], ["text"])
    model = f"results/experiments/{experiment}/model"
    done = project.lexmill("predict", model, "new.csv", "--output", "labelled.parquet")
    assert done.returncode == 0, done.stderr
    return pl.read_parquet(project.folder / "labelled.parquet")


def test_the_table_ranks_every_document_by_llr(project):
    table = project.table("collocations", "table")
    assert table.columns == ["phrase", "count", "score", "t", "pmi", "chi2", "llr"]
    found = dict(table.select("phrase", "count").rows())
    assert {"bank of england": 100, "ice cream": 60, "secret plan": 20}.items() <= found.items()
    assert not {"of the", "bank of", "cream ice"} & set(found)
    assert table["score"].to_list() == sorted(table["llr"], reverse=True)
    assert project.leaderboard().filter(experiment="table")["n_collocations"].item() == len(table)


def test_a_classifier_learns_phrases_without_the_test_set(project):
    phrases = set(project.table("collocations", "model")["phrase"])
    features = set(project.table("features", "model")["term"])
    assert {"ice cream", "bank of england"} <= phrases == {term for term in features if " " in term}
    assert "secret plan" not in phrases
    assert {"ice", "cream", "dog", "canine"} <= features


def test_predict_applies_phrases_and_the_thesaurus(project):
    known = [text for text, _, side in rows() if side == "test"]
    labelled = predict(project, "model", ["ice cream", "cream ice", "wolf", *known])
    assert labelled["predicted"].to_list()[:3] == ["sweet", "odd", "odd"]
    assert labelled["confidence"][2] > 0.9
    expected = project.table("predictions", "model")["confidence"].to_list()
    assert labelled["confidence"].to_list()[3:] == pytest.approx(expected)


def test_what_each_step_did_is_published(project):
    for experiment, last in {"model": "thesaurus", "table": "lowercase"}.items():
        assert project.table("words", experiment).filter(word="dog")["count"].item() == 60
        assert project.metrics(experiment)["steps"][-1]["step"] == last
    model = project.results / "experiments/model/model"
    assert not (model / "words.parquet").exists()
    assert str(project.folder) not in (model / "model.json").read_text()


def test_a_new_score_or_threshold_counts_nothing(project, tmp_path):
    other = Project(tmp_path)
    shutil.copytree(project.folder, other.folder, dirs_exist_ok=True)
    sweep = {"phrases.score": ["pmi", "t"], "phrases.top": [2, None]}
    table = CONFIG["experiments"]["table"] | {"sweep": sweep}
    computed = other.run(CONFIG | {"experiments": {"table": table}}).computed
    assert computed == ["collocations", "publish", "results"]
    assert len(other.table("collocations", "table")) == 2


def test_word_vectors_take_phrases_as_terms(tmp_path):
    project = Project(tmp_path)
    project.write_csv("corpus.csv", [row[:1] for row in rows()], ["text"])
    corpus = {"path": "corpus.csv", "label": None}
    project.run({"corpus": corpus, "task": "embed", "phrases": PHRASES, "vectors": {"dim": 5}})
    terms = set(project.table("vectors")["term"])
    assert {"ice cream", "bank of england", "ice"} <= terms
    assert "england" not in terms
    assert "ice cream" in project.table("collocations")["phrase"]


def test_a_missing_resource_stops_the_run_before_any_job(tmp_path):
    project = Project(tmp_path)
    output = project.fail({"corpus": str(EXAMPLE), "terms": {"hypernyms": 1, "wordnet": "none"}})
    assert "apt install wordnet-base" in output
    assert not list(project.results.glob("cache/*/*/done.json"))


def test_the_reduction_example_and_tagging_once(tmp_path, tagger, wordnet):
    project = Project(tmp_path)
    config = yaml.safe_load((ROOT / "config/examples/reduction.yaml").read_text())
    config |= {"corpus": str(EXAMPLE), "split": {"folds": 0}}
    assert project.run(config).computed.count("tags") == 1
    board = project.leaderboard()
    sizes = dict(board.select("experiment", "n_features").rows())
    assert sizes["phrases"] > sizes["no_reduction"] > sizes["stop_words"] > sizes["lemmas"]
    assert sizes["lemmas"] > sizes["hypernyms"] > sizes["nouns"] < sizes["stems"]
    assert board["test_accuracy"].min() > 0.7

    known = pl.read_csv(EXAMPLE)["text"]
    for experiment in ("nouns", "hypernyms"):
        expected = project.table("predictions", experiment).select("id", "confidence")
        places = expected["id"].str.extract(r"(\d+)$").cast(int) - 1
        labelled = predict(project, experiment, known.gather(places))
        assert labelled["confidence"].to_list() == pytest.approx(expected["confidence"].to_list())
        saved = json.loads(
            (project.results / f"experiments/{experiment}/model/model.json").read_bytes()
        )
        assert saved["mapping"]["wordnet"] is saved["scanning"]["tagger_path"] is None

    patterns = {"min_count": 2, "patterns": ["ADJ NOUN", "NOUN NOUN"]}
    own = {"task": "collocations", "terms": {"pos": ["NOUN", "ADJ"]}, "phrases": patterns}
    assert "tags" not in project.run(config | {"experiments": {"default": own}}).computed
    assert {"olive oil", "black hole"} <= set(project.table("collocations")["phrase"])
