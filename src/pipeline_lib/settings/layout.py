"""What the names in a folder or an archive mean: which are documents, their classes and sides."""

import re
from collections.abc import Callable
from typing import NamedTuple

from pipeline_lib.errors import UserError
from pipeline_lib.settings.corpus import Corpus
from pipeline_lib.settings.formats import ARCHIVES, TABLES, Opener, plain_format, split_name

LITTER = {"__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini", "_SUCCESS"}
ABOUT = re.compile(r"(readme|licen[cs]e|copying|citation|changelog)(\.\w+)?|.*\.ya?ml", re.I)
MEDIA = {"png", "jpg", "jpeg", "gif", "bmp", "tif", "tiff", "webp", "mp3", "mp4", "wav"}
NOT_PLAIN = {"pdf", "doc", "docx", "odt", "ppt", "pptx", "epub"}
# Folds inside the training set do the work of a validation set, so it joins the training set.
SIDE = re.compile(
    r"(?:.*[-_. ])?(?:(?P<train>train(?:ing)?)|(?P<test>test(?:ing)?)|dev|val|valid|validation)"
    r"(?:[-_ ]?(?:set|data)|-\d+-of-\d+.*)?",
    re.I,
)


class Member(NamedTuple):
    name: str
    format: str
    label: str | None
    side: str | None


def is_hidden(name: str) -> bool:
    """Whether a file or folder is one that a system or an editor left behind."""
    return name.startswith((".", "~$")) or name.endswith("~") or name in LITTER


def arrange(
    names: list[str],
    where: str,
    open_name: Callable[[str], Opener],
    corpus: Corpus,
    side: str | None,
    chosen: bool = False,
) -> tuple[list[Member], list[str]]:
    """The members among relative `names`, in reading order, and the names that are left out.

    `chosen` names were matched by a glob, so those beside the class folders are documents too.
    """
    names = sorted(names)
    extensions = {name: split_name(name)[1] for name in names}
    kept = [name for name in names if extensions[name] not in MEDIA]
    top = "" if chosen else _wrapper(kept)
    kept = [
        name
        for name in kept
        if name.startswith(top) and ("/" in name[len(top) :] or not ABOUT.fullmatch(name, len(top)))
    ]
    if not chosen:
        kept = _without_strays(kept, top, extensions, corpus)
    if not kept:
        raise UserError(f"{where} holds no documents. Check `corpus.path`.")
    plain = corpus.format or _plain_format(kept, extensions, open_name, corpus)
    sides = {} if side else _sides(kept, top, plain)
    members = []
    for name in kept:
        extension = extensions[name]
        if extension in NOT_PLAIN:
            raise UserError(
                f"{where}/{name} is not plain text. Convert it, or leave it out with a glob "
                "such as `path: folder/*/*.txt`."
            )
        parts = name[len(top) :].split("/")
        own_side = sides.get(parts.pop(0)) if sides else side
        if own_side or not sides:
            kind = "archive" if extension in ARCHIVES else corpus.format or TABLES.get(extension)
            label = parts[0] if len(parts) > 1 else None
            members.append(Member(name, kind or plain, label, own_side))
    members.sort(key=lambda member: member.side == "test")
    used = {member.name for member in members}
    left = (name for name in names if name not in used)
    return members, [name for name in left if not ABOUT.fullmatch(name.rpartition("/")[2])]


def label_of(path: str, from_layout: str | None, corpus: Corpus) -> str | None:
    """The class that a file's place gives it."""
    if corpus.label_from == "file":
        return split_name(path)[0]
    return path.rsplit("/", 2)[-2] if corpus.label_from == "folder" else from_layout


def _wrapper(names: list[str]) -> str:
    """The folders that only wrap the corpus, as archives often have. A lone class is not one."""
    top = ""
    while True:
        rest = [name[len(top) :] for name in names if not ABOUT.fullmatch(name, len(top))]
        folder = rest[0].partition("/")[0] + "/" if rest else "/"
        if not rest or not all(name.startswith(folder) for name in rest):
            return top
        if not any(name.count("/") > 1 or split_name(name)[1] in TABLES for name in rest):
            return top
        top += folder
        names = [name for name in names if name.startswith(top)]


def _without_strays(
    names: list[str], top: str, extensions: dict[str, str], corpus: Corpus
) -> list[str]:
    """A folder holds tables or texts. Notes beside tables, or beside class folders, are neither."""
    tables = [name for name in names if extensions[name] in TABLES]
    nested = [name for name in names if "/" in name[len(top) :]]
    if corpus.format in (None, *TABLES.values()) and tables:
        inner = [name for name in nested if extensions[name] not in TABLES]
        if len(inner) <= len(tables) if nested else 4 * len(tables) >= len(names):
            return tables
    texts = nested or [name for name in names if extensions[name] not in TABLES] or names
    return [name for name in texts if extensions[name] not in ARCHIVES] or texts


def _plain_format(
    names: list[str], extensions: dict[str, str], open_name: Callable[[str], Opener], corpus: Corpus
) -> str:
    """The format of the files whose extension tells none. The first speaks for all."""
    first = next((name for name in names if extensions[name] not in TABLES), None)
    found = first and plain_format(first, open_name(first), corpus)
    return found or ("lines" if corpus.label_from == "file" else "files")


def _sides(names: list[str], top: str, plain: str) -> dict[str, str]:
    """The side of each entry at the top, if these hold both a training set and a test set."""
    matches = {}
    for entry in {name[len(top) :].partition("/")[:2] for name in names}:
        stem, extension = (entry[0], "") if entry[1] else split_name(entry[0])
        if entry[1] or extension in TABLES or plain != "files":
            matches[entry[0]] = SIDE.fullmatch(stem) or SIDE.fullmatch(extension)
    found = {entry: match.lastgroup for entry, match in matches.items() if match}
    if not {"train", "test"} <= set(found.values()):
        return {}
    return {entry: side or "train" for entry, side in found.items()}
