"""What the names in a folder or an archive mean: which are documents, their classes and sides."""

import re
from collections.abc import Callable
from operator import itemgetter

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


Member = tuple[str, str, str | None, str | None]
"""A file's name, format, class and side."""


def is_hidden(name: str) -> bool:
    """Whether a file or folder is one that a system or an editor left behind."""
    return (
        name[:1] == "." or name in LITTER or ("~" in name and (name[:2] == "~$" or name[-1] == "~"))
    )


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
    extensions = {name: split_name(name)[1] if "." in name else "" for name in names}
    kept = [name for name, extension in extensions.items() if extension not in MEDIA]
    top, kept = _unwrap(kept, extensions, chosen)
    if not chosen:
        kept = _without_strays(kept, top, extensions, corpus)
    if not kept:
        raise UserError(f"{where} holds no documents. Check `corpus.path`.")
    plain = corpus.format or _plain_format(kept, extensions, open_name, corpus)
    sides = _sides(kept, top, plain)
    if side == "test":
        sides = {entry: own for entry, own in sides.items() if own == side}
    for name in kept if NOT_PLAIN & set(extensions.values()) else ():
        if extensions[name] in NOT_PLAIN:
            raise UserError(
                f"{where}/{name} is not plain text. Convert it, or leave it out with a glob "
                "such as `path: folder/*/*.txt`."
            )
    kinds = ({} if corpus.format else TABLES) | dict.fromkeys(ARCHIVES, "archive")
    members: list[Member] = []
    for name in kept:
        folder, slash, rest = name[len(top) :].partition("/")
        if sides:
            if not (side := sides.get(folder)):
                continue
            folder, slash, rest = rest.partition("/")
        members.append((name, kinds.get(extensions[name], plain), folder if slash else None, side))
    left = set(names).difference([member[0] for member in members])
    if sides:
        members.sort(key=itemgetter(3), reverse=True)
    return members, sorted(name for name in left if not ABOUT.fullmatch(name.rpartition("/")[2]))


def label_of(path: str, from_layout: str | None, corpus: Corpus) -> str | None:
    """The class that a file's place gives it."""
    if corpus.label_from == "file":
        return split_name(path)[0]
    return path.rsplit("/", 2)[-2] if corpus.label_from == "folder" else from_layout


def _unwrap(names: list[str], extensions: dict[str, str], chosen: bool) -> tuple[str, list[str]]:
    """The folders that only wrap the corpus, as archives often have, and the names inside them.

    A lone class is no wrapper. A README or the like at the top is dropped.
    """
    top = ""
    while True:
        at = len(top)
        names = [name for name in names if "/" in name[at:] or not ABOUT.fullmatch(name, at)]
        if chosen or not names:
            return top, names
        # The names are sorted, so what the first and the last share, all do.
        folder = top + names[0][at:].partition("/")[0] + "/"
        if not (names[0].startswith(folder) and names[-1].startswith(folder)):
            return top, names
        if not any("/" in name[len(folder) :] or extensions[name] in TABLES for name in names):
            return top, names
        top = folder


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
    texts = nested or names
    others = ARCHIVES if corpus.format else ARCHIVES | TABLES.keys()
    return [name for name in texts if extensions[name] not in others] or texts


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
