"""Removes the cache entries that the published results do not stand on."""

import os
import re
from collections import Counter
from pathlib import Path

from pipeline_lib.cache.entries import MANIFEST, remove
from pipeline_lib.cache.locks import take_over
from pipeline_lib.cache.previous import files_under
from pipeline_lib.cache.publishing import finish_publishing, read_receipt

ENTRY = re.compile(r"[a-z_]+/[0-9a-f]{20}")


def clean_cache(results: Path, dry_run: bool = False) -> tuple[list[Path], int]:
    """The entries that went, and the bytes that this freed."""
    cache = results / "cache"
    if not dry_run:
        take_over(cache)
        finish_publishing(results)
    receipt = read_receipt(results)
    used = {*receipt.entries, f"publish/{receipt.key}"}
    folders = {f"{path.parent.name}/{path.name}": path for path in sorted(cache.glob("*/*"))}
    unused = [
        path
        for name, path in folders.items()
        if ENTRY.fullmatch(name) and name not in used and path.is_dir() and not path.is_symlink()
    ]
    freed = _sole_bytes(unused)
    if not dry_run:
        for entry in unused:
            remove(entry / MANIFEST)
            remove(entry)
    return unused, freed


def _sole_bytes(folders: list[Path]) -> int:
    """The size of the files that have no name outside `folders`."""
    files = [
        os.lstat(folder.parent / name)
        for folder in folders
        for name in files_under(folder.parent, folder.name)
    ]
    names = Counter((file.st_ino, file.st_nlink, file.st_size) for file in files)
    return sum(size for (_, links, size), inside in names.items() if inside == links)
