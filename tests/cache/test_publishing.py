import itertools
import os
import shutil
from pathlib import Path

import pytest

from pipeline_lib.cache import publishing
from pipeline_lib.cache.cleaning import clean_cache
from pipeline_lib.cache.publishing import finish_publishing, is_published, publish

ONE = {
    "leaderboard.csv": "a, b",
    "report.html": "first report",
    "best/model/weights": "a1",
    "experiments/a/model/weights": "a1",
    "experiments/a/runs/1/metrics.json": "{}",
    "experiments/b/model/weights": "b1",
    "experiments/b/counts/counts": "1 2 3",
}
TWO = {
    "leaderboard.csv": "a, c",
    "best/model/weights": "c2",
    "experiments/a/model/weights": "a2",
    "experiments/c/model/weights": "c2",
}
OLD_B = {name: text for name, text in ONE.items() if "/b/" in name}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def read(folder):
    names = (path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    hidden = ("cache/", "previous/", ".")
    return {name: (folder / name).read_text() for name in names if not name.startswith(hidden)}


def show(results, files, key):
    tree = results / "cache/results" / (key * 20)
    if not tree.exists():
        write(tree, files | {"done.json": "{}", "log.txt": ""})
    publish([tree], results, key * 20, [f"results/{key * 20}"])
    return tree


@pytest.fixture
def results(tmp_path):
    show(tmp_path / "results", ONE, "1")
    return tmp_path / "results"


def test_only_the_current_results_show_and_a_removed_experiment_is_kept(results):
    assert read(results) == ONE
    show(results, TWO, "2")
    assert read(results) == TWO
    assert read(results / "previous") == OLD_B
    assert is_published(results, "2" * 20) and not is_published(results, "1" * 20)


def test_going_back_and_forth_keeps_each_different_model_once(results):
    for _ in range(3):
        show(results, TWO, "2")
        show(results, ONE, "1")
    show(results, ONE | {"experiments/b/model/weights": "b3"}, "3")
    show(results, TWO, "2")
    assert sorted(os.listdir(results / "previous/experiments")) == ["b", "b.2", "c"]
    assert (results / "previous/experiments/b.2/model/weights").read_text() == "b3"


def test_the_users_files_stay_where_they_are_or_follow_their_experiment(results):
    own = {"notes.txt": "1", "best/plot.png": "2", "experiments/a/x/y": "3", "experiments/z": "4"}
    write(results, own | {"experiments/b/notes.txt": "5"})
    (results / "best/link").symlink_to("../notes.txt")
    show(results, TWO, "2")
    assert read(results) == TWO | own | {"best/link": "1"}
    assert read(results / "previous") == OLD_B | {"experiments/b/notes.txt": "5"}


def test_an_edited_or_clashing_file_is_kept(results):
    edited = {"leaderboard.csv": "my remarks", "report.html": "mine", "summary.txt": "mine too"}
    write(results, edited)
    assert not is_published(results, "1" * 20)
    show(results, TWO | {"summary.txt": "ours"}, "2")
    assert read(results) == TWO | {"summary.txt": "ours"}
    assert read(results / "previous") == OLD_B | edited


def test_a_truncated_or_deleted_file_is_mended_and_not_kept(results):
    os.truncate(results / "best/model/weights", 1)
    shutil.rmtree(results / "experiments/a")
    show(results, ONE, "1")
    assert read(results) == ONE
    assert not (results / "previous").exists()


def test_without_a_receipt_nothing_old_passes_for_current_or_is_lost(results):
    (results / publishing.RECEIPT).write_text('{"key": "1')
    show(results, TWO, "2")
    assert read(results) == TWO
    assert read(results / "previous") == ONE


def test_a_large_model_is_copied_once_and_outlives_damage_to_the_cache(tmp_path):
    weights = "w" * publishing.LARGE_BYTES
    first, second = tmp_path / "cache/one", tmp_path / "cache/two"
    write(first, {"experiments/a/model/weights": weights})
    for name in (first / "best/model/weights", second / "best/model/weights"):
        name.parent.mkdir(parents=True)
        os.link(first / "experiments/a/model/weights", name)
    best = tmp_path / "best/model/weights"
    publish([first], tmp_path, "1", [])
    assert best.samefile(tmp_path / "experiments/a/model/weights")
    copy = best.stat().st_ino
    publish([second], tmp_path, "2", [])
    assert best.stat().st_ino == copy
    os.truncate(second / "best/model/weights", 0)
    assert best.read_text() == weights


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("exchange", [True, False])
def test_a_kill_before_any_step_leaves_old_or_new_results(tmp_path, exchange):
    def die_at(step):
        steps = itertools.count()

        def counted(function):
            return lambda *a, **k: os._exit(9) if next(steps) == step else function(*a, **k)

        for name in ("rename", "replace", "link", "mkdir", "unlink", "rmdir"):
            setattr(os, name, counted(getattr(os, name)))
        publishing._exchange = counted(publishing._exchange) if exchange else lambda *_: False

    seen = []
    for step in itertools.count():
        results = tmp_path / str(step)
        show(results, ONE, "1")
        write(results / "cache/results" / ("2" * 20), TWO)
        if not (child := os.fork()):
            try:
                die_at(step)
                show(results, TWO, "2")
            finally:
                os._exit(0)
        killed = os.waitpid(child, 0)[1]
        if exchange and os.uname().sysname == "Linux":
            assert {"best/model/weights", "experiments/a/model/weights"} <= set(read(results))
        finish_publishing(results)
        seen.append([ONE, TWO].index(read(results)))
        assert is_published(results, str(seen[-1] + 1) * 20)
        show(results, TWO, "2")
        assert (read(results), read(results / "previous")) == (TWO, OLD_B)
        if not killed:
            break
    assert seen == sorted(seen) and min(seen.count(0), seen.count(1)) > 5


def test_clean_removes_unused_entries_alone_and_counts_what_is_really_freed(results):
    current = show(results, TWO, "2")
    own = {"notes.txt": "mine", "results/mine/x": "mine", f"downloads/{'a' * 64}/file": "fetched"}
    write(results / "cache", own)
    (results / "cache/results" / ("3" * 20)).symlink_to(Path("..", "..", "experiments"))
    old = results / "cache/results" / ("1" * 20)
    # The counts live on in previous/, through their hard link.
    freed = sum(map(len, ONE.values())) + len("{}") - len("1 2 3")
    assert clean_cache(results, dry_run=True) == ([old], freed) and old.exists()
    assert clean_cache(results) == ([old], freed)
    assert current.exists() and not old.exists()
    assert own.items() <= read(results / "cache").items()
    assert (read(results), read(results / "previous")) == (TWO, OLD_B)
