"""Puts a finished results tree under its stable names.

The new tree is built beside the old one and then swapped in by a few renames. Its receipt is
written before the first of them, so the next run can finish a swap that a kill cut short.
"""

import ctypes
import os
import shutil
import signal
import sys
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

from pipeline_lib.cache.entries import (
    LOG,
    MANIFEST,
    file_sizes,
    link_file,
    read_json,
    remove,
    write_json,
)
from pipeline_lib.cache.previous import EXPERIMENTS, files_under, is_start_of, set_aside

RECEIPT = ".published.json"
STAGING = ".publishing"
OPTIONAL = ("best", "report.html")
"""Names that go when a config does not make them, even if the receipt was lost."""
LARGE_BYTES = 1 << 20


@dataclass(frozen=True)
class Receipt:
    """What `results/` shows. It lies outside the cache, which may be deleted."""

    key: str = ""
    entries: list[str] = field(default_factory=list)
    """The cache entries behind the results, as `<stage>/<key>`."""
    files: dict[str, str] = field(default_factory=dict)
    """Each published file's mark."""
    sources: dict[str, str] = field(default_factory=dict)
    """A published copy of each large cache file, by that file's identity."""
    swaps: dict[str, int | None] = field(default_factory=dict)
    """The inode that each top-level name was given; None for a name that went."""

    def holds(self, results: Path, name: str) -> bool:
        """Whether the file is there as it was published."""
        try:
            return _mark(f"{results}/{name}") == self.files.get(name)
        except OSError:
            return False


def read_receipt(folder: Path) -> Receipt:
    try:
        return Receipt(**read_json(folder / RECEIPT))
    except (OSError, ValueError, TypeError):
        return Receipt()


def is_published(results: Path, key: str) -> bool:
    receipt = read_receipt(results)
    return receipt.key == key and all(receipt.holds(results, name) for name in receipt.files)


def publish(trees: Sequence[Path], results: Path, key: str, entries: list[str]) -> None:
    """Replaces what `results` shows with the files of `trees`."""
    finish_publishing(results)
    earlier, new = read_receipt(results), results / STAGING / "new"
    try:
        files, sources = _stage(trees, new, results, earlier)
        names = {name.partition("/")[0] for name in [*files, *earlier.files, *OPTIONAL]}
        _spare_the_rest(names, set(files), new, results, earlier)
        swaps = {name: _inode(new / name) for name in sorted(names)}
        write_json(new.with_name(RECEIPT), asdict(Receipt(key, entries, files, sources, swaps)))
    finally:
        finish_publishing(results, resumed=False)


def finish_publishing(results: Path, resumed: bool = True) -> None:
    """Swaps a staged tree in if it is complete, and drops it if it is not."""
    staging = results / STAGING
    receipt = read_receipt(staging)
    if receipt.key:
        held = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGTERM})
        try:
            for name, inode in receipt.swaps.items():
                if not resumed or _inode(staging / "new" / name) == inode:
                    _swap(staging / "new" / name, results / name, staging / f"old-{name}")
            (staging / RECEIPT).replace(results / RECEIPT)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, held)
    remove(staging)


def _stage(
    trees: Sequence[Path], new: Path, results: Path, earlier: Receipt
) -> tuple[dict[str, str], dict[str, str]]:
    """Builds the new tree. Returns a receipt's `files` and `sources`."""
    files: dict[str, str] = {}
    sources: dict[str, str] = {}
    for tree in trees:
        for name, size in file_sizes(tree).items():
            if name in (MANIFEST, LOG):
                continue
            identity = f"{_inode(tree / name)} {_mark(tree / name)}"
            if Path(name).parent.name == "counts" and Path(name).parts[:-2] != (EXPERIMENTS,):
                link_file(tree / name, new / name)
            elif identity in sources:
                link_file(new / sources[identity], new / name)
            elif (copy := earlier.sources.get(identity)) and earlier.holds(results, copy):
                link_file(results / copy, new / name)
            else:
                # Through a link, damage to the cache would reach the model, and an edit the cache.
                (new / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(tree / name, new / name)
            if size >= LARGE_BYTES:
                sources[identity] = name
            files[name] = _mark(new / name)
    return files, sources


def _spare_the_rest(
    names: set[str], files: set[str], new: Path, results: Path, earlier: Receipt
) -> None:
    """Saves from the swap what no run can make again: former experiments and the user's files."""
    former = {
        f"{EXPERIMENTS}/{folder.name}"
        for folder in (results / EXPERIMENTS).glob("*")
        if folder.is_dir() and not (new / EXPERIMENTS / folder.name).exists()
    }
    for folder in sorted(former):
        set_aside(results, folder, new.with_name("aside"), "is no longer in the config")
    for name in [name for top in sorted(names) for name in files_under(results, top)]:
        if "/".join(name.split("/")[:2]) in former or earlier.holds(results, name):
            continue
        # Without a receipt, the user's files cannot be told from an earlier run's.
        users = bool(earlier.key) and name not in earlier.files
        if users and _is_free(new, name):
            link_file(results / name, new / name)
        elif name not in files or not is_start_of(results / name, new / name):
            set_aside(results, name, new.with_name("aside"), "is not as a run left it")


def _is_free(root: Path, name: str) -> bool:
    above = (root / folder for folder in Path(name).parents)
    return not (root / name).exists() and not any(path.is_file() for path in above)


def _swap(new: Path, current: Path, old: Path) -> None:
    if new.is_file() and current.is_file():
        new.replace(current)
    elif not _exchange(new, current):
        if os.path.lexists(current):
            current.rename(old)
        if os.path.lexists(new):
            new.rename(current)


def _exchange(one: Path, other: Path) -> bool:
    """Swaps two names in one step, where the system can. `os` cannot rename onto a full folder."""
    rename = getattr(ctypes.CDLL(None), "renameat2", None) if sys.platform == "linux" else None
    here, exchange = -100, 2
    return rename is not None and rename(here, bytes(one), here, bytes(other), exchange) == 0


def _mark(path: Path | str) -> str:
    status = os.stat(path)
    return f"{status.st_size} {status.st_mtime_ns}"


def _inode(path: Path) -> int | None:
    return path.lstat().st_ino if os.path.lexists(path) else None
