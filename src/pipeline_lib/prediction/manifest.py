"""`model.json`: a model's format version, its facts, and the checksum of each of its files."""

import json
from pathlib import Path
from typing import Any

import xxhash

from pipeline_lib.cache.entries import read_json, write_json
from pipeline_lib.errors import UserError

FORMAT = 1
"""Raised by any change after which an older lexmill would misread a model."""
NAME = "model.json"


def write_manifest(folder: Path, facts: dict[str, Any]) -> None:
    """Seals a model: call it when every other file is in the folder."""
    files = {
        path.relative_to(folder).as_posix(): _checksum(path)
        for path in sorted(folder.rglob("*"))
        if path.is_file()
    }
    facts = {"format": FORMAT, **facts, "files": files}
    write_json(folder / NAME, facts | {"checksum": _checksum_of_facts(facts)})


def find_model(folder: Path) -> Path:
    """The model's own folder, given that or its experiment's."""
    for candidate in (folder, folder / "model"):
        if (candidate / NAME).is_file():
            return candidate
    problem = f"has no {NAME}" if folder.is_dir() else "is not a folder"
    raise UserError(f"{folder} {problem}. Name a saved model, such as results/best/model.")


def read_manifest(folder: Path) -> dict[str, Any]:
    """The facts of a model that is whole and in a known format."""
    try:
        facts: dict[str, Any] = read_json(folder / NAME)
        newer, checksum = facts["format"] > FORMAT, facts.pop("checksum", None)
    except OSError as error:
        raise UserError(f"Cannot read {folder / NAME}: {error.strerror}.") from None
    except (ValueError, KeyError, TypeError):
        raise _damaged(folder, f"{NAME} is not a model's description") from None
    if newer:
        raise UserError(
            f"The model in {folder} has format {facts['format']}, but this lexmill reads formats "
            f"up to {FORMAT}. Upgrade lexmill, or train the model again with this version."
        )
    if checksum != _checksum_of_facts(facts):
        raise _damaged(folder, f"{NAME} has changed since it was saved")
    for name, expected in facts["files"].items():
        try:
            found = _checksum(folder / name)
        except OSError as error:
            raise _damaged(folder, f"{name} cannot be read ({error.strerror})") from None
        if found != expected:
            raise _damaged(folder, f"{name} has changed since it was saved")
    return facts


def _damaged(folder: Path, how: str) -> UserError:
    return UserError(
        f"The model in {folder} is damaged: {how}. Copy the whole folder again, or run the "
        "workflow again."
    )


def _checksum_of_facts(facts: dict[str, Any]) -> str:
    # Of the values, not the bytes, so that a checkout which changes line ends does no harm.
    return xxhash.xxh3_128_hexdigest(json.dumps(facts, sort_keys=True).encode())


def _checksum(path: Path) -> str:
    digest = xxhash.xxh3_128()
    with path.open("rb", buffering=0) as file:
        while chunk := file.read(1 << 18):
            digest.update(chunk)
    return digest.hexdigest()
