"""Lists the files that a corpus's paths name. This runs at every start, so it stays light."""

import glob
import os
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from pipeline_lib.errors import UserError, suggest
from pipeline_lib.settings.corpus import Corpus, SourceFile, Url
from pipeline_lib.settings.formats import format_of, opener_of
from pipeline_lib.settings.layout import arrange, is_hidden, label_of


class Listing(NamedTuple):
    files: list[SourceFile]
    skipped: list[str]
    """The names of files that lie among the corpus's but are no part of it."""


def list_corpus(corpus: Corpus) -> Listing:
    """The corpus's files in reading order, the ready-made test set last."""
    train = _list_side(corpus.path, "train" if corpus.test else None, corpus)
    if not corpus.test:
        return train
    test = _list_side(corpus.test, "test", corpus)
    # A glob such as *.csv also matches the test file, which must not be trained on.
    held_out = {file.path for file in test.files}
    files = [file for file in train.files if file.path not in held_out]
    if not files:
        raise UserError(
            "`corpus.test` names every file of `corpus.path`: none is left to train on."
        )
    return Listing(named_apart(files + test.files), train.skipped + test.skipped)


def _list_side(sources: tuple[str | Url, ...], side: str | None, corpus: Corpus) -> Listing:
    listings = [_list_source(source, side, corpus, len(sources) > 1) for source in sources]
    if len(listings) == 1:
        return listings[0]
    files = {file.path: file for listing in listings for file in listing.files}
    skipped = [name for listing in listings for name in listing.skipped]
    return Listing(named_apart(list(files.values())), skipped)


def _list_source(source: str | Url, side: str | None, corpus: Corpus, several: bool) -> Listing:
    if isinstance(source, Url):
        path = unquote(urlsplit(source.url).path)
        name = path.rpartition("/")[2] or "download"
        kind, label = format_of(name, None, corpus), label_of(f"/{path}", None, corpus)
        return Listing([SourceFile(source.url, name, kind, label, side, source)], [])
    if "://" in source:
        raise UserError(f"An address needs its checksum: write `{{url: {source}, sha256: ...}}`.")
    source = os.path.abspath(source)
    if os.path.isfile(source):
        kind, label = format_of(source, opener_of(source), corpus), label_of(source, None, corpus)
        return Listing([SourceFile(source, os.path.basename(source), kind, label, side)], [])
    root, names = (source, list(_walk(source))) if os.path.isdir(source) else _match(source, side)
    members, skipped = arrange(
        names, root, lambda name: opener_of(f"{root}/{name}"), corpus, side, chosen=root != source
    )
    # In a list such as [pos, neg], each folder of texts is a class.
    own = os.path.basename(root) if several else None
    prefix = f"{own}/" if several else f"{side}/" if side else ""
    files = []
    for name, kind, label, own_side in members:
        path = f"{root}/{name}"
        label = label_of(path, label or (own if kind == "files" else None), corpus)
        files.append(SourceFile(path, prefix + name, kind, label, own_side))
    return Listing(files, skipped)


def _walk(folder: str, prefix: str = "", above: tuple[str, ...] = ()) -> Iterator[str]:
    """The relative paths of the files below `folder`. Links are followed, but not in a circle."""
    real = os.path.realpath(folder)
    if real in above:
        return
    try:
        entries = [entry for entry in os.scandir(folder) if not is_hidden(entry.name)]
    except OSError as error:
        raise UserError(f"Cannot read {folder}: {error.strerror}.") from None
    for entry in entries:
        if entry.is_dir():
            if not _is_ours(entry.path):
                yield from _walk(entry.path, f"{prefix}{entry.name}/", (*above, real))
        elif entry.is_file() or entry.is_symlink():
            yield prefix + entry.name


def _is_ours(folder: str) -> bool:
    """Whether the workflow writes to this folder. A class may be called `results` too."""
    return os.path.basename(folder) == "results" and (
        os.path.realpath(folder) == os.path.realpath("results")
        or os.path.isdir(f"{folder}/cache/documents")
        or os.path.exists(f"{folder}/leaderboard.parquet")
    )


def _match(pattern: str, side: str | None) -> tuple[str, list[str]]:
    """The folder that a glob starts in, whose own name is no pattern, and the files it matches."""
    key = "`corpus.test`" if side == "test" else "`corpus.path`"
    if os.path.exists(pattern):
        raise UserError(f"{pattern} is neither a file nor a folder. Save its text to a file.")
    root = os.path.dirname(pattern)
    while not os.path.isdir(root):
        root = os.path.dirname(root)
    rest = os.path.relpath(pattern, root)
    if not glob.has_magic(rest):
        near = suggest(rest.partition("/")[0], os.listdir(root) if os.access(root, os.R_OK) else [])
        hint = near if near.startswith("Did") else f"Check {key}."
        raise UserError(f"The corpus {pattern} does not exist. {hint}")
    names: set[str] = set()
    for name in glob.iglob(rest, root_dir=root, recursive=True):
        parts = name.split("/")
        ours = "results" in parts and any(
            _is_ours("/".join([root, *parts[: end + 1]])) for end in range(len(parts))
        )
        if not ours and not any(map(is_hidden, parts)):
            path = f"{root}/{name}"
            names.update(_walk(path, name.rstrip("/") + "/") if os.path.isdir(path) else [name])
    if not names:
        raise UserError(f"No file matches {pattern}. Check {key}.")
    return root, list(names)


def named_apart(files: list[SourceFile]) -> list[SourceFile]:
    """Where two sources hold the same name, all names start at the folder above them all."""
    if len({file.name for file in files}) == len(files):
        return files
    paths = [os.path.normpath(f"/{file.path.lstrip('/')}") for file in files]
    shared = len(os.path.commonpath(paths).rstrip("/")) + 1
    return [file._replace(name=path[shared:]) for file, path in zip(files, paths, strict=True)]
