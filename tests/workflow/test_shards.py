"""Shards and cores change no result, and a corpus that grows is read only where it changed."""

import csv
import gzip
import json

from harness import EXAMPLE
from snapshots import differences, snapshot

SETTINGS = {
    "split": {"folds": 2},
    "features": {"words": {"max_n": 2, "min_df": 2}},
    "select": {"score": "chi2", "keep": 1000},
    "experiments": {"nb": {}, "svm": {"model": {"method": "svm"}}},
}


def run(project, corpus, shards, cores, **settings):
    config = SETTINGS | {"corpus": {"path": str(corpus), "shards": shards}} | settings
    return project.run(config, cores=cores).computed


def test_one_file_in_three_shards(project):
    experiments = SETTINGS["experiments"] | {
        "pairs": {"task": "collocations"},
        "svd": {"task": "embed", "vectors": {"dim": 8}},
    }
    run(project, EXAMPLE, None, 1, experiments=experiments)
    whole = snapshot(project.results)
    assert run(project, EXAMPLE, 3, 2, experiments=experiments).count("tokens") == 3
    assert differences(snapshot(project.results), whole) == []
    sizes = [
        sum(json.loads(path.read_bytes())["files"].values())
        for path in project.results.glob("cache/tokens/*/done.json")
    ]
    assert min(sizes) > max(sizes) / 5, "each shard holds about a third"


def test_many_files_that_grow(project):
    with EXAMPLE.open(encoding="utf-8") as file:
        for number, row in enumerate(csv.DictReader(file)):
            path = project.folder / "corpus" / row["label"] / f"{number}.txt"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(row["text"], encoding="utf-8")
    only_nb = {"experiments": {"nb": {}}}
    assert run(project, "corpus", 3, 2, **only_nb).count("documents") == 3
    (project.folder / "corpus/sport/new.txt").write_text("A late goal won the zebra cup.")
    again = run(project, "corpus", 3, 2, **only_nb)
    assert (again.count("documents"), again.count("tokens")) == (1, 1)
    grown = snapshot(project.results)
    assert run(project, "corpus", None, 1, **only_nb).count("documents") == 1
    assert differences(snapshot(project.results), grown) == []


def test_threads_follow_the_text_and_not_its_compressed_file(project):
    rows = "".join(f"{'good bad ' * 200} {number},{number % 2}\n" for number in range(800))
    (project.folder / "small.csv.gz").write_bytes(gzip.compress(f"text,label\n{rows}".encode()))
    project.run({"corpus": "small.csv.gz", "split": {"folds": 0}, "model": {"method": "svm"}})
    threads = {
        path.parents[1].name: json.loads(path.read_bytes())["threads"]
        for path in project.results.glob("cache/*/*/done.json")
    }
    assert (threads["counts"], threads["train"]) == (1, 2)
