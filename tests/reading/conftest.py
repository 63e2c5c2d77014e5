import json
from dataclasses import dataclass

import pyarrow.parquet as pq
import pytest

from pipeline_lib.core.documents import SCHEMA
from pipeline_lib.plan.sources import list_corpus
from pipeline_lib.reading.corpus import write_documents
from pipeline_lib.settings.corpus import Corpus
from pipeline_lib.settings.loading import tidy
from pipeline_lib.settings.validation import validate


@dataclass
class Read:
    columns: dict
    account: dict

    def __getitem__(self, name):
        return self.columns[name] if name in self.columns else self.account[name]

    @property
    def pairs(self):
        """Each text with its labels, joined by `+`."""
        return list(zip(self["text"], map("+".join, self["labels"]), strict=True))


class Folder:
    """Writes files, and reads them as the workflow's reading job does."""

    def __init__(self, root):
        self.root = root
        self.entry = root / "results/cache/documents/key"
        self.entry.mkdir(parents=True)

    def write(self, files):
        for name, content in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_bytes(
                content.encode() if isinstance(content, str) else content
            )
        return self

    def read(self, path, split_column=None, **settings):
        raw = tidy({"corpus": {"path": path, **settings}}, [self.root])["corpus"]
        corpus = validate(Corpus, raw, "corpus.")
        write_documents(list_corpus(corpus).files, corpus, split_column, self.entry)
        table = pq.ParquetFile(self.entry / "documents.parquet").read()
        assert table.schema == SCHEMA
        return Read(table.to_pydict(), json.loads((self.entry / "reading.json").read_bytes()))

    def one(self, name, content, **settings):
        return self.write({name: content}).read(name, **settings)


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)


@pytest.fixture(scope="module")
def shared_folder(tmp_path_factory):
    return Folder(tmp_path_factory.mktemp("corpus"))


@pytest.fixture
def small_chunks(monkeypatch):
    """Puts the edges of chunks all through a small file."""
    monkeypatch.setattr("pipeline_lib.reading.account.CHUNK_BYTES", 37)
    monkeypatch.setattr("pipeline_lib.reading.delimited.HEAD_BYTES", 60)
