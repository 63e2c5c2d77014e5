"""`results/previous/`: what publishing would otherwise destroy. Nothing is ever removed from it."""

import itertools
import os
import sys
from pathlib import Path

from pipeline_lib.cache.entries import link_file, remove

PREVIOUS = "previous"
EXPERIMENTS = "experiments"


def set_aside(results: Path, name: str, scratch: Path, reason: str) -> None:
    """Gives a file or folder of `results` a name under `previous/`, unless its like is there."""
    source, first = results / name, results / PREVIOUS / name
    stem, suffix = (first.name, "") if source.is_dir() else (first.stem, first.suffix)
    numbered = (first.with_name(f"{stem}.{number}{suffix}") for number in itertools.count(2))
    inner = [os.path.relpath(file, name) for file in files_under(results, name)]
    if not inner:
        return
    for target in itertools.chain([first], numbered):
        if not os.path.lexists(target):
            remove(scratch)
            for file in inner:
                link_file(source / file, scratch / file)
            target.parent.mkdir(parents=True, exist_ok=True)
            scratch.rename(target)
            break
        if all(is_start_of(source / file, target / file) for file in inner):
            break
    if os.environ.get("LEXMILL_TERMINAL") != "silent":
        sys.stderr.write(f"{source} {reason}: moved to {target}\n")


def files_under(root: Path, name: str) -> list[str]:
    """The files and symbolic links at or below `root/name`, relative to `root`."""
    path = root / name
    if path.is_dir() and not path.is_symlink():
        children = sorted(os.listdir(path))
        return [file for child in children for file in files_under(root, f"{name}/{child}")]
    return [name] if os.path.lexists(path) else []


def is_start_of(part: Path, whole: Path) -> bool:
    """Whether `whole` holds all that `part` does: it is the same, or `part` was cut from it."""
    if part.is_symlink() or whole.is_symlink():
        return part.is_symlink() and whole.is_symlink() and part.readlink() == whole.readlink()
    if not (part.is_file() and whole.is_file()):
        return False
    if part.samefile(whole):
        return True
    with part.open("rb") as one, whole.open("rb") as other:
        while chunk := one.read(1 << 18):
            if chunk != other.read(len(chunk)):
                return False
    return True
