import gzip
import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from harness import EXAMPLE
from pipeline_lib.errors import UserError
from pipeline_lib.reading.downloads import fetch
from pipeline_lib.settings.corpus import Url

CONTENT = gzip.compress(EXAMPLE.read_bytes())
SHA256 = hashlib.sha256(CONTENT).hexdigest()


@pytest.fixture
def server(monkeypatch):
    """The address of a local server, and the paths that it was asked for."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(404 if "missing" in self.path else 200)
            self.end_headers()
            self.wfile.write(CONTENT)

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as running:
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{running.server_port}", asked
        running.shutdown()


def test_a_url_is_downloaded_once(project, server):
    address, asked = server
    config = {
        "corpus": {"url": f"{address}/articles.csv.gz?v=1", "sha256": SHA256},
        "experiments": {"plain": {}, "stripped": {"corpus": {"strip_html": True}}},
    }
    assert project.run(config).computed.count("documents") == 2
    assert project.metrics("plain")["corpus"]["rows"] == 300
    assert project.run(config).computed == []
    assert asked == ["/articles.csv.gz?v=1"]


def test_a_failed_download_is_explained_and_not_kept(tmp_path, server):
    address, _ = server
    with pytest.raises(UserError, match=f"has the sha256 {SHA256}"):
        fetch(Url(f"{address}/a.csv", "0" * 64), tmp_path)
    with pytest.raises(UserError, match=r"Cannot download .*Not Found"):
        fetch(Url(f"{address}/missing.csv", SHA256), tmp_path)
    assert not any(path.stat().st_size for path in tmp_path.glob("*/*"))


def test_labels_and_ids_are_compared_across_reading_jobs(project):
    for name, spam in (("a", "Spam"), ("b", "spam")):
        rows = [(n, f"win {name} {n}", spam) for n in range(5)] + [(5, "", "ham")]
        rows += [(n, f"tea {name} {n}", "ham") for n in range(6, 10)]
        project.write_csv(f"data/{name}.csv", rows, ("id", "text", "label"))
    (project.folder / "data/notes.txt").write_text("Collected in May")
    corpus = {"path": "data", "id": "id", "shards": 2}
    assert "'Spam', 'spam' differ only in case" in project.fail({"corpus": corpus})
    project.run({"corpus": corpus | {"label_case": "merge"}})
    metrics = project.metrics()
    facts, notes = metrics["corpus"], " ".join(metrics["notes"])
    assert (facts["rows"], facts["empty"], facts["classes"]) == (20, 2, ["ham", "spam"])
    assert "id of an earlier one: 10" in notes
    assert "notes.txt" in notes
