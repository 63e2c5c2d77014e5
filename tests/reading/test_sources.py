import gzip
import io
import os
import tarfile
import zipfile

import pytest

from pipeline_lib.errors import UserError

CLASSES = {"neg/1.txt": "cold\r\nsoup", "pos/2": "\ufeffgood tea", "pos/deep/3.txt": "fine"}
PAIRS = [("cold\nsoup", "neg"), ("good tea", "pos"), ("fine", "pos")]
LITTER = {"README": "about", ".DS_Store": b"\xff", "pos/.DS_Store": b"\xff", "__MACOSX/pos/2": "x"}
TABLE = "text,label\ngood tea,pos\n"


def under(folder, files):
    return {f"{folder}/{name}": content for name, content in files.items()}


def pack(name, files):
    buffer = io.BytesIO()
    files = {key: data.encode() if isinstance(data, str) else data for key, data in files.items()}
    if name.endswith("zip"):
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            for key, data in reversed(files.items()):
                archive.writestr(key, data)
    else:
        with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
            for key, data in reversed(files.items()):
                member = tarfile.TarInfo(key)
                member.size = len(data)
                archive.addfile(member, io.BytesIO(data))
    return buffer.getvalue()


def test_a_folder_per_class(folder):
    folder.write(under("a [b] {c}", CLASSES | LITTER | {"index.csv": TABLE}))
    os.symlink(folder.root / "a [b] {c}", folder.root / "a [b] {c}/pos/loop")
    read = folder.read("a [b] {c}")
    assert (read.pairs, read["id"], read["side"]) == (PAIRS, list(CLASSES), [None] * 3)
    assert folder.read("a [b] {c}/*/*.txt").pairs == PAIRS[:1]
    assert folder.read("a [b] {c}", label=None)["unlabelled"] == 3


@pytest.mark.parametrize("name", ["corpus", "corpus.zip", "corpus.tar.gz"])
@pytest.mark.parametrize("sides", [("train", "test"), ("news-train", "news-test")])
def test_train_and_test_at_the_top_are_a_split(folder, name, sides):
    files = under(sides[0], CLASSES) | under(sides[1], {"pos/4": "new"}) | LITTER
    files = under("wrapper", files)
    read = folder.write({name: pack(name, files)} if "." in name else under(name, files)).read(name)
    assert read.pairs == [*PAIRS, ("new", "pos")]
    assert read["side"] == ["train", "train", "train", "test"]
    if name == "corpus":
        assert folder.read(name, test=f"corpus/wrapper/{sides[1]}").pairs == read.pairs


def test_train_alone_is_a_class_and_so_is_results(folder):
    read = folder.write(under("a", {"results/1": "x", "train/1": "y"})).read("a")
    assert (read.pairs, read["side"]) == ([("x", "results"), ("y", "train")], [None, None])


@pytest.mark.parametrize("name", ["a.zip", "a.tgz"])
def test_tables_in_an_archive(folder, name):
    read = folder.one(name, pack(name, {"train.csv": TABLE, "test.csv": TABLE, "README.md": "x"}))
    assert read["id"] == [f"{name}/train.csv:1", f"{name}/test.csv:1"]
    assert read["side"] == ["train", "test"]


@pytest.mark.parametrize("name", ["a.zip", "a.tgz"])
def test_an_archive_writes_no_file_under_a_members_name(folder, name):
    folder.write({name: pack(name, {"../pos/1": "x", f"{folder.root}/neg/2": "y"})})
    before = set(folder.root.rglob("*"))
    assert folder.read(name)["rows"] == 2
    made = set(folder.root.rglob("*")) - before
    assert made == {folder.entry / "documents.parquet", folder.entry / "reading.json"}


@pytest.mark.parametrize("name", ["a.zip", "a.tgz", "a.txt.gz"])
def test_unpacking_has_a_limit(folder, name):
    data = b"words\n" * 1000
    content = gzip.compress(data) if name.endswith(".gz") else pack(name, {"a.txt": data})
    assert folder.one(name, content)["rows"] == 1000
    with pytest.raises(UserError, match="max_unpacked_gb"):
        folder.read(name, max_unpacked_gb=1e-6)


@pytest.mark.parametrize("path", [".", "**/*.csv", "**", "*"])
def test_our_own_files_are_never_documents(folder, path):
    ours = {
        "results/leaderboard.csv": TABLE,
        ".snakemake/a.csv": TABLE,
        "lexmill.yaml": "corpus: .",
    }
    assert folder.write(ours | {"a.csv": TABLE}).read(path)["id"] == ["a.csv:1"]


def test_labels_from_names(folder):
    folder.write({"a/pos.txt": "good\nfine\n", "a/neg.txt": "bad\n", "b/1.txt": "other"})
    assert folder.read("a/*.txt", label_from="file").pairs == [
        ("bad", "neg"), ("good", "pos"), ("fine", "pos"),
    ]  # fmt: skip
    assert folder.read(["a", "b"])["labels"] == [["a"], ["a"], ["b"]]
    assert folder.read("b/1.txt", label_from="folder").pairs == [("other", "b")]


def test_files_of_one_name_get_ids_of_their_own_and_each_is_read_once(folder):
    folder.write({"a/x.csv": TABLE, "b/x.csv": TABLE})
    assert folder.read(["a/x.csv", "b/x.csv", "a/x.csv"])["id"] == ["a/x.csv:1", "b/x.csv:1"]


def test_a_test_file_that_the_glob_also_matches_is_not_trained_on(folder):
    read = folder.write({"a.csv": TABLE, "b.csv": TABLE}).read("*.csv", test="b.csv")
    assert read["side"] == ["train", "test"]


def test_a_file_name_that_is_not_utf8(folder):
    read = folder.write({os.fsdecode(b"a/caf\xe9/1"): "x", "a/tea/1": "y"}).read("a")
    assert read["labels"] == [["caf\\xe9"], ["tea"]]


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("review.csv", "does not exist. Did you mean `reviews.csv`"),
        ("*.tsv", "No file matches"),
        ("notes", "corpus.format"),
        ("papers", "a.pdf is not plain text"),
        ("nothing", "holds no documents"),
        ("http://127.0.0.1/a.csv", "sha256"),
    ],
)
def test_what_cannot_be_read_is_refused(folder, path, message):
    folder.write({"reviews.csv": TABLE, "notes": "x", "papers/x/a.pdf": "", "nothing/README": ""})
    with pytest.raises(UserError, match=message):
        folder.read(path)
