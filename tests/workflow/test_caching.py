"""What a change computes again, through real runs."""

import csv
import os
import shutil

import pytest

from harness import EXAMPLE, ROOT, Project

AFTER = ["publish", "results"]
FROM_TRAIN = sorted(["train", *AFTER])
FROM_SELECT = sorted(["select", *FROM_TRAIN])
FROM_COUNTS = sorted(["counts", *FROM_SELECT])
FROM_TERMS = sorted(["terms", *FROM_COUNTS])
EVERYTHING = sorted(["documents", "split", "tokens", *FROM_TERMS])
CONFIG = {
    "corpus": "corpus",
    "terms": {"stopwords": "stop.txt"},
    "select": {"score": "chi2", "keep": 500},
    "split": {"folds": 2},
}
DEEP = "corpus/sport/old/letters/note.txt"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """Has run CONFIG. Each test undoes its change."""
    project = Project(tmp_path_factory.mktemp("caching"))
    with EXAMPLE.open(encoding="utf-8") as file:
        files = {
            f"corpus/{row['label']}/{number}.txt": row["text"]
            for number, row in enumerate(csv.DictReader(file))
        }
    for name, text in (files | {DEEP: "zebra crossing", "stop.txt": "the\n"}).items():
        (project.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (project.folder / name).write_text(text, encoding="utf-8")
    assert project.run(CONFIG).computed == EVERYTHING
    return project


def test_a_second_run_computes_nothing_even_after_a_touch(project):
    assert project.run(CONFIG).computed == []
    (project.folder / DEEP).touch()
    assert project.run(CONFIG).computed == []


@pytest.mark.parametrize(
    ("change", "stages"),
    [
        ({"model": {"alpha": 0.5}}, FROM_TRAIN),
        ({"select": {"score": "mi", "keep": 500}}, FROM_SELECT),
        ({"features": {"words": {"max_n": 2}}}, FROM_COUNTS),
        ({"split": {"folds": 2, "seed": 2}}, sorted(["split", *FROM_COUNTS])),
    ],
)
def test_a_setting_runs_nothing_upstream(project, change, stages):
    assert project.run(CONFIG | change).computed == stages


def test_going_back_republishes_without_computing(project):
    project.run(CONFIG)
    before = project.leaderboard(), project.table("features")
    project.run(CONFIG | {"select": {"score": "mi", "keep": 500}})
    assert not project.table("features").equals(before[1])
    assert project.run(CONFIG).computed == ["publish"]
    assert project.leaderboard().equals(before[0])
    assert project.table("features").equals(before[1])


def test_an_edited_word_list_runs_again_from_the_terms(project):
    (project.folder / "stop.txt").write_text("and\n")
    assert project.run(CONFIG).computed == FROM_TERMS
    (project.folder / "stop.txt").write_text("the\n")


def edit_to_the_same_size_and_time(path):
    status = path.stat()
    path.write_text("cobra crossing")
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert path.stat().st_size == status.st_size


def replace_by_an_older_file(path):
    older = path.parents[4] / "older.txt"
    older.write_text("okapi crossing")
    os.utime(older, (10**9, 10**9))
    older.replace(path)


def add_a_file(path):
    path.with_name("added.txt").write_text("one more")


def remove_the_file(path):
    path.unlink()


@pytest.mark.parametrize(
    "change",
    [edit_to_the_same_size_and_time, replace_by_an_older_file, add_a_file, remove_the_file],
)
def test_a_change_deep_in_the_corpus_runs_everything(project, change):
    path = project.folder / DEEP
    project.run(CONFIG)
    change(path)
    assert project.run(CONFIG).computed == EVERYTHING
    path.with_name("added.txt").unlink(missing_ok=True)
    path.write_text("zebra crossing")


def test_a_change_to_the_library_runs_everything(project, tmp_path):
    for name in ("src", "workflow", "profiles"):
        shutil.copytree(ROOT / name, tmp_path / name)
    shutil.copy(ROOT / "Snakefile", tmp_path)
    copy = Project(project.folder, tmp_path)
    project.run(CONFIG)
    assert copy.run(CONFIG).computed == []
    with (tmp_path / "src/pipeline_lib/core/contingency.py").open("a") as file:
        file.write("# changed\n")
    assert copy.run(CONFIG).computed == EVERYTHING
