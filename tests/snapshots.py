"""Published results as plain values, to compare two runs."""

import json

import polars as pl

UNPUBLISHED = ("cache", "previous")


def snapshot(results):
    """Every published file's values, but for those that tell how the run went."""
    values = {}
    for path in sorted(results.rglob("*")):
        name = path.relative_to(results).as_posix()
        if path.is_file() and name.split("/")[0] not in UNPUBLISHED and name[0] != ".":
            values[name] = _values(path)
    return values


def differences(one, other):
    """The names of the files that differ between two snapshots."""
    return [name for name in sorted({*one, *other}) if one.get(name) != other.get(name)]


def _values(path):
    if path.suffix == ".parquet":
        return repr(pl.read_parquet(path).to_dict(as_series=False))
    if path.name == "settings.json":
        origin = json.loads(path.read_bytes())
        del origin["corpus_hashes"], origin["settings"]["corpus"]["shards"]
        return origin
    if path.name == "report.html":
        # It holds each stage's time.
        return path.read_text(encoding="utf-8").rstrip().endswith("</html>")
    return path.read_bytes()
