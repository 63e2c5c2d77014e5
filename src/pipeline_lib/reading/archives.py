"""Opens the members of zip and tar archives. No member's name ever becomes a path on disk."""

import io
import os
import shutil
import tarfile
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import IO, Any

from pipeline_lib.errors import UserError
from pipeline_lib.reading.account import Reading, Source
from pipeline_lib.settings.corpus import SourceFile
from pipeline_lib.settings.formats import format_of, split_name
from pipeline_lib.settings.layout import arrange, is_hidden, label_of

# A member costs this much beside its content, so that countless empty ones meet the limit too.
MEMBER_BYTES = 512
ZIP_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA)


def open_archive(
    source: Source, reading: Reading, scratch: Path | None, stack: ExitStack
) -> list[Source]:
    """The documents and tables in an archive, as if it were a folder, until `stack` closes."""
    file, corpus = source.file, reading.corpus
    stream = stack.enter_context(source.opener())
    try:
        if split_name(file.name)[1] == "zip":
            found = dict(_zip_members(stream, file.path, reading))
        else:
            spool = stack.enter_context(tempfile.TemporaryFile(dir=scratch))  # noqa: SIM115
            found = dict(_tar_members(stream, spool, file, reading))
    except (zipfile.BadZipFile, tarfile.TarError) as error:
        raise UserError(
            f"{file.path} is damaged or no archive ({str(error).splitlines()[0].rstrip(':')}). "
            "Get a whole copy of it."
        ) from None
    openers = {_tidy(name): opener for name, opener in found.items()}
    names = [name for name in openers if not any(map(is_hidden, name.split("/")))]
    members, skipped = arrange(names, file.path, openers.__getitem__, corpus, file.side)
    reading.count("skipped_files", len(skipped), skipped[0] if skipped else "")
    sources = []
    for name, kind, label, side in members:
        path = f"{file.path}/{name}"
        if kind == "archive":
            raise UserError(f"{path} is an archive inside an archive. Unpack the outer one.")
        if len(members) == 1:
            kind = format_of(path, openers[name], corpus)
        own = f"{file.name}/{name}"
        member = SourceFile(path, own, kind, label_of(path, label or file.label, corpus), side)
        sources.append(Source(member, openers[name]))
    return sources


def _tidy(name: str) -> str:
    parts = name.replace("\\", "/").split("/")
    return "/".join(part for part in parts if part not in ("", ".", ".."))


def _zip_members(stream: IO[bytes], path: str, reading: Reading) -> Iterator[tuple[str, Any]]:
    archive = zipfile.ZipFile(stream)
    members = [member for member in archive.infolist() if not member.is_dir()]
    reading.check_unpacked(sum(member.file_size + MEMBER_BYTES for member in members), path)
    for member in members:
        if member.flag_bits & 1:
            raise UserError(f"{path} needs a password. Unpack it, and name the folder instead.")
        if member.compress_type not in ZIP_METHODS:
            raise UserError(f"{path} uses a rare compression. Unpack it, and name the folder.")
        yield member.filename, partial(archive.open, member)


def _tar_members(
    stream: IO[bytes], spool: IO[bytes], file: SourceFile, reading: Reading
) -> Iterator[tuple[str, Any]]:
    """A packed tar can only be read in its own order, so its content goes to one nameless file."""
    spans: dict[str, tuple[int, int]] = {}
    total = 0
    with tarfile.open(fileobj=stream) as archive:
        for member in archive:
            total += member.size + MEMBER_BYTES
            reading.check_unpacked(total, file.path)
            if member.isfile() and (content := archive.extractfile(member)):
                spans[member.name] = (spool.tell(), member.size)
                shutil.copyfileobj(content, spool)
            elif member.islnk() and member.linkname in spans:
                spans[member.name] = spans[member.linkname]
            elif not member.isdir():
                reading.count("skipped_files", 1, member.name)
    spool.flush()
    for name, span in spans.items():
        yield name, partial(_Span, spool.fileno(), *span)


class _Span(io.RawIOBase):
    """A stretch of a file, as a file."""

    def __init__(self, descriptor: int, start: int, size: int) -> None:
        self._descriptor, self._start, self._size, self._at = descriptor, start, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = 0) -> int:
        self._at = max(0, offset + (0, self._at, self._size)[whence])
        return self._at

    def read(self, size: int = -1) -> bytes:
        left = max(0, self._size - self._at)
        size = left if size < 0 else min(size, left)
        data = os.pread(self._descriptor, size, self._start + self._at)
        self._at += len(data)
        return data
