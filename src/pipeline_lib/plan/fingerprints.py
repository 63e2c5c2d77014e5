"""Hashes of files, of the code and of its libraries: the roots of every key."""

import json
import os
import time
import unicodedata
from functools import cache
from importlib import metadata
from pathlib import Path

import xxhash

from pipeline_lib.cache.entries import read_json
from pipeline_lib.errors import UserError

LIBRARIES = (
    "numpy", "scipy", "polars", "pyarrow", "numba", "scikit-learn",
    "PyStemmer", "simplemma", "fastexcel",
)  # fmt: skip
# A file changed twice within one tick of the file system's clock keeps its stamp.
SETTLED_NS = 2_000_000_000


def stamp(path: str) -> str:
    """Changes whenever the file does: no ordinary tool can set ctime back."""
    status = os.stat(path)
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ino} {status.st_ctime_ns}"


class FileHashes:
    """Content hashes, remembered under each file's stamp so that a run with no work stays quick."""

    def __init__(self, memo: Path) -> None:
        self._memo = memo
        self._changed = False
        try:
            self._known: dict[str, list[str]] = read_json(memo)
        except (OSError, ValueError):
            self._known = {}

    def describe(self, path: str) -> tuple[str, str, int]:
        """The file's hash, stamp and size."""
        try:
            now = stamp(path)
            size, *_, changed = now.split()
            known = self._known.get(path)
            if known and known[0] == now:
                return known[1], now, int(size)
            digest = _hash_file(path)
        except OSError as error:
            raise UserError(f"Cannot read {path}: {error.strerror}.") from None
        if time.time_ns() - int(changed) > SETTLED_NS:
            self._known[path] = [now, digest]
            self._changed = True
        return digest, now, int(size)

    def save(self) -> None:
        if self._changed:
            self._memo.parent.mkdir(parents=True, exist_ok=True)
            self._memo.write_text(json.dumps(self._known))


def _hash_file(path: str) -> str:
    digest = xxhash.xxh3_128()
    with open(path, "rb", buffering=0) as file:
        while chunk := file.read(1 << 18):
            digest.update(chunk)
    return digest.hexdigest()


def hash_code(workflow: Path) -> str:
    """One hash for the library, the workflow and the versions of what they stand on."""
    digest = xxhash.xxh3_128(json.dumps(versions()).encode())
    for root in (Path(__file__).parents[1], workflow):
        for folder, folders, names in os.walk(root):
            folders[:] = sorted(name for name in folders if name not in ("__pycache__", "bundle"))
            for name in sorted(names):
                if not name.startswith("."):
                    digest.update(name.encode() + Path(folder, name).read_bytes())
    return digest.hexdigest()


@cache
def versions() -> dict[str, str]:
    return {name: library_version(name) for name in LIBRARIES} | {
        "unicode": unicodedata.unidata_version
    }


def library_version(name: str) -> str:
    # Parsing each package's whole metadata for one field would take a tenth of a no-op run.
    text = metadata.distribution(name).read_text("METADATA") or ""
    return text.partition("\nVersion: ")[2].partition("\n")[0]
