"""A cache entry is a folder. It is whole when its manifest, written last, matches its files."""

import json
import os
import shutil
from pathlib import Path
from typing import Any

MANIFEST = "done.json"
LOG = "log.txt"


def write_json(path: Path, value: Any, indent: int | None = 1) -> None:
    """Writes under a temporary name and renames, so no reader sees half a file."""
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    text = json.dumps(value, indent=indent, ensure_ascii=False) + "\n"
    try:
        # A file name that is not UTF-8 holds lone surrogates, which this writes as JSON's escapes.
        partial.write_text(text, encoding="utf-8", errors="backslashreplace")
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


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


def is_whole(folder: Path) -> bool:
    """Whether an entry holds every file that its manifest lists, as it was sealed."""
    try:
        sealed = os.stat(f"{folder}/{MANIFEST}").st_mtime_ns
        for name, size in read_json(folder / MANIFEST)["files"].items():
            status = os.stat(f"{folder}/{name}")
            # A file with a second name can be edited through that one. Other files' times say
            # nothing, since copying a project changes them.
            if status.st_size != size or (status.st_nlink > 1 and status.st_mtime_ns > sealed):
                return False
    except (OSError, ValueError, LookupError, TypeError):
        return False
    return True


def link(source: Path, target: Path) -> None:
    """Gives a file or a whole folder a second name; copies where hard links are not offered."""
    if source.is_dir():
        for child in source.iterdir():
            if child.name not in (MANIFEST, LOG):
                link(child, target / child.name)
    else:
        link_file(source, target)


def link_file(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        os.link(source, target, follow_symlinks=False)
    except FileExistsError:
        # Copying onto it could write through to another entry's file.
        target.unlink()
        link_file(source, target)
    except OSError:
        shutil.copy2(source, target, follow_symlinks=False)


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
