"""Hashes of files, of the code and of its libraries: the roots of every key."""

import json
import os
import unicodedata
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path

import xxhash

from pipeline_lib.cache.entries import read_json, write_json
from pipeline_lib.cache.stamps import Seen, look_at, stamp_of
from pipeline_lib.errors import UserError

LIBRARIES = (
    "numpy", "scipy", "polars", "pyarrow", "numba", "scikit-learn",
    "PyStemmer", "simplemma", "fastexcel",
)  # fmt: skip


class FileHashes:
    """Content hashes, remembered under each file's stamp so that a run with no work stays quick."""

    def __init__(self, memo: Path) -> None:
        self._memo = memo
        self._changed = False
        self._used: dict[str, Seen] = {}
        self._named: dict[str, Seen] = {}
        try:
            self._known: dict[str, Seen] = dict(read_json(memo))
        except (OSError, ValueError, TypeError):
            self._known = {}

    def look_at(self, path: str) -> tuple[Seen, int]:
        """The file's stamp and hash, for a job's `watched`, and its size."""
        known = self._known.get(path)
        try:
            seen, status = look_at(path, known)
        except OSError as error:
            raise UserError(f"Cannot read {path}: {error.strerror}.") from None
        if seen is not known and seen[0]:
            self._known[path] = seen
            self._changed = True
        self._used[path] = seen
        return seen, status.st_size

    def describe(self, path: str) -> tuple[str, str, int]:
        """The file's hash, stamp and size. A job with the hash in its settings watches the file."""
        (stamp, digest), size = self.look_at(path)
        self._named[path] = stamp, digest
        return digest, stamp, size

    def named_in(self, settings: str) -> dict[str, Seen]:
        return {path: seen for path, seen in self._named.items() if seen[1] in settings}

    def save(self) -> None:
        """Forgets the files that have changed or gone. The memo only saves time, so it may fail."""
        if self._changed:
            kept = {
                path: seen
                for path, seen in self._known.items()
                if self._used.get(path) is seen or _is_still(path, seen)
            }
            with suppress(OSError):
                self._memo.parent.mkdir(parents=True, exist_ok=True)
                write_json(self._memo, kept, indent=None)


def _is_still(path: str, seen: Seen) -> bool:
    try:
        return stamp_of(os.stat(path)) == seen[0]
    except OSError:
        return False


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
