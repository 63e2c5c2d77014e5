"""Fetches a file once. It is kept under its checksum, so no change of settings fetches it again."""

import fcntl
import hashlib
import http.client
import urllib.request
from collections.abc import Iterator
from pathlib import Path

from pipeline_lib.errors import UserError
from pipeline_lib.settings.corpus import Url

TIMEOUT_SECONDS = 60


def fetch(url: Url, downloads: Path) -> Path:
    """Where the file lies, with its checksum verified."""
    wanted = url.sha256.lower()
    folder = downloads / wanted
    folder.mkdir(parents=True, exist_ok=True)
    target, partial = folder / "file", folder / "partial"
    with open(folder / "lock", "w") as lock:
        # Experiments that read the same file in different ways start together.
        fcntl.flock(lock, fcntl.LOCK_EX)
        if target.exists() and _checksum(target) == wanted:
            return target
        try:
            with partial.open("wb") as file:
                file.writelines(_receive(url.url))
            if (found := _checksum(partial)) != wanted:
                raise UserError(
                    f"{url.url} has the sha256 {found}, not {wanted}. The download broke off or "
                    "the file has changed: try again, or correct `sha256` if you trust it."
                )
            return partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)


def _receive(address: str) -> Iterator[bytes]:
    try:
        with urllib.request.urlopen(address, timeout=TIMEOUT_SECONDS) as response:
            while data := response.read(1 << 20):
                yield data
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise UserError(
            f"Cannot download {address}: {getattr(error, 'reason', error)}. "
            "Check the address and the network."
        ) from None


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
