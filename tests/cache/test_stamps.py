import json
import os

import pytest

from pipeline_lib.cache import stamps
from pipeline_lib.cache.entries import is_whole, seal
from pipeline_lib.errors import UserError
from pipeline_lib.plan.fingerprints import FileHashes
from pipeline_lib.plan.graph import Graph


@pytest.fixture
def file(tmp_path):
    (tmp_path / "corpus.txt").write_text("one")
    return tmp_path / "corpus.txt"


@pytest.fixture
def settled(monkeypatch):
    monkeypatch.setattr(stamps, "SETTLED_NS", -(10**12))


def rewrite(file, text):
    """Keeps the size, the inode and mtime, and takes one tick of the clock."""
    before = file.stat()
    while file.stat().st_ctime_ns == before.st_ctime_ns:
        file.write_text(text)
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))


def digest(memo, file):
    hashes = FileHashes(memo)
    found = hashes.describe(str(file))[0]
    hashes.save()
    return found


def test_a_remembered_file_is_not_read_until_it_changes(tmp_path, file, settled, monkeypatch):
    first = digest(tmp_path / "memo", file)
    with monkeypatch.context() as patch:
        patch.delattr(stamps, "_hash_file")
        assert digest(tmp_path / "memo", file) == first
    rewrite(file, "two")
    assert digest(tmp_path / "memo", file) != first


def test_a_fresh_file_is_not_remembered(tmp_path, file, monkeypatch):
    monkeypatch.setattr(stamps, "SETTLED_NS", 10**12)
    digest(tmp_path / "memo", file)
    assert not (tmp_path / "memo").exists()


@pytest.mark.parametrize("damage", [b"", b'{"a": ["1', b"7", b"\0\xff"])
def test_a_damaged_memo_is_made_again(tmp_path, file, settled, damage):
    first = digest(tmp_path / "memo", file)
    (tmp_path / "memo").write_bytes(damage)
    assert digest(tmp_path / "memo", file) == first
    assert list(json.loads((tmp_path / "memo").read_bytes())) == [str(file)]


def test_the_memo_keeps_other_corpora_and_forgets_deleted_files(tmp_path, settled):
    for name in "abc":
        (tmp_path / name).write_text(name)
        digest(tmp_path / "memo", tmp_path / name)
        (tmp_path / "a").unlink(missing_ok=True)
    assert [path[-1] for path in json.loads((tmp_path / "memo").read_bytes())] == ["b", "c"]


def test_a_job_watches_the_files_whose_hashes_its_settings_hold(tmp_path, file):
    graph = Graph(tmp_path, "code")
    tests = [("name", graph.hashes.describe(str(file))[0])]
    reader = graph.add("vectors", "", {"tests": tests}, corpus_bytes=0)
    assert list(reader.watched) == [str(file)]
    assert graph.add("later", "", {}, {"parent": reader}).watched == {}


@pytest.mark.parametrize(
    ("before", "during"), [(["two"], []), ([], ["two"]), ([], ["two", "one"]), ([], [None])]
)
def test_a_change_before_or_while_reading_is_caught(file, settled, before, during):
    planned = {str(file): stamps.look_at(str(file))[0]}
    for text in before:
        rewrite(file, text)
    with pytest.raises(UserError, match="changed during the run"), stamps.watching(planned):
        for text in during:
            rewrite(file, text) if text else file.unlink()


def test_the_same_content_saved_again_before_reading_is_no_change(file, settled):
    planned = {str(file): stamps.look_at(str(file))[0]}
    rewrite(file, "one")
    with stamps.watching(planned):
        assert file.read_text() == "one"


def test_an_entry_edited_through_a_hard_link_is_not_whole(tmp_path, file):
    seal(tmp_path, {})
    later = (0, (tmp_path / "done.json").stat().st_mtime_ns + 10**9)
    os.utime(file, ns=later)
    assert is_whole(tmp_path), "a copied project has new times"
    os.link(file, tmp_path / "published")
    assert not is_whole(tmp_path)
