"""A cache entry is a folder. It is whole when its manifest, written last, matches its files."""

import json
import os
import shutil
from pathlib import Path
from typing import Any

MANIFEST = "done.json"
LOG = "log.txt"


def write_json(path: Path, value: Any) -> None:
    """Writes under a temporary name and renames, so no reader sees half a file."""
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    partial.write_text(json.dumps(value, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
    partial.replace(path)


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def file_sizes(folder: Path) -> dict[str, int]:
    """The size of every file below `folder`, by relative path."""
    files = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return {path.relative_to(folder).as_posix(): path.stat().st_size for path in files}


def seal(folder: Path, facts: dict[str, Any]) -> None:
    sizes = file_sizes(folder)
    sizes.pop(LOG, None)
    write_json(folder / MANIFEST, facts | {"files": sizes})


def is_whole(manifest: Path, folder: Path) -> bool:
    """Whether `folder` holds every file that `manifest` lists, at its size."""
    try:
        sizes = read_json(manifest)["files"]
        return all(os.path.getsize(f"{folder}/{name}") == size for name, size in sizes.items())
    except (OSError, ValueError, KeyError):
        return False


def link(source: Path, target: Path) -> None:
    """Gives a file or a whole folder a second name; copies where hard links are not offered."""
    if source.is_dir():
        for child in source.iterdir():
            if child.name not in (MANIFEST, LOG):
                link(child, target / child.name)
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        os.link(source, target)
    except OSError:
        shutil.copyfile(source, target)


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
