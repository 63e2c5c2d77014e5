"""Reads the user's stop lists and thesauri. Their words enter the keys, not their paths."""

import csv
import io
import re
import unicodedata
from pathlib import Path

from pipeline_lib.errors import UserError

SEPARATORS = "\t;, "
HEADERS = {"word", "words", "term", "terms", "from", "source", "hyponym"}


def read_words(setting: tuple[str, ...] | str, key: str) -> set[str]:
    """The words of a list, or of a file in which `# ` starts a comment line."""
    if isinstance(setting, tuple):
        return {word.strip() for word in setting}
    lines = (line for line in _read(setting, key).splitlines() if not _is_comment(line))
    # A spreadsheet adds separators and quotes. Standing alone, such a sign is an entry itself.
    cells = (cell for line in lines for cell in re.split(r"\s+|[,;](?=[^\W\d])", line))
    return {cell.strip('",;') or cell for cell in cells if cell}


def read_thesaurus(path: str, levels: int) -> tuple[str, ...]:
    """Each word, a tab, and the word that it leads to in up to `levels` steps."""
    text = _read(path, "terms.thesaurus")
    rows = min((_rows(text, separator, path) for separator in SEPARATORS), key=_misfits)
    parents: dict[str, str] = {}
    for place, (line, cells) in enumerate(rows.items()):
        where = f"`terms.thesaurus`: {path}, line {line}"
        if len(cells) != 2:
            raise UserError(
                f"{where} has {len(cells)} column(s), not 2. Write a word and what it maps to, "
                "with a tab, comma or semicolon between. Start a comment with `# `."
            )
        # A term holds no space, which would make it look like a phrase.
        word, parent = ("_".join(cell.split()) for cell in cells)
        if place == 0 and word.lower() in HEADERS and _names_a_column(parent):
            continue
        if parents.setdefault(word, parent) != parent:
            raise UserError(
                f"{where} maps {word!r} to {parent!r}, but an earlier line maps it to "
                f"{parents[word]!r}. Keep one."
            )
    if not parents:
        raise UserError(f"`terms.thesaurus`: {path} is empty. Write a word and its match per line.")
    reached = parents
    for _ in range(min(levels, len(parents)) - 1):
        reached = {word: parents.get(parent, parent) for word, parent in reached.items()}
    return tuple(sorted(f"{word}\t{parent}" for word, parent in reached.items()))


def _misfits(rows: dict[int, list[str]]) -> tuple[int, int]:
    """The right separator leaves the fewest lines whole, then the fewest in too many pieces."""
    widths = [len(cells) for cells in rows.values()]
    return widths.count(1), sum(width > 2 for width in widths)


def _names_a_column(cell: str) -> bool:
    names = {"to", "target", "hypernym", "synonym", "replacement", "concept", "category", "class"}
    return cell.lower() in HEADERS | names


def _rows(text: str, separator: str, path: str) -> dict[int, list[str]]:
    """The filled cells of each line that has any, by line number."""
    rows = {}
    for number, line in enumerate(io.StringIO(text), start=1):
        try:
            (cells,) = csv.reader([line.strip()], delimiter=separator, skipinitialspace=True)
        except csv.Error as error:
            raise UserError(f"`terms.thesaurus`: {path}, line {number}: {error}.") from None
        filled = [cell.strip() for cell in cells if cell.strip(SEPARATORS)]
        if filled and not _is_comment(line):
            rows[number] = filled
    return rows


def _is_comment(line: str) -> bool:
    """`#tag` and a lone `#` can be tokens, so a comment needs a space after its sign."""
    return line.strip().startswith("# ")


def _read(path: str, key: str) -> str:
    try:
        return unicodedata.normalize("NFC", Path(path).read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise UserError(f"`{key}`: cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise UserError(f"`{key}`: {path} is not UTF-8. Save it as UTF-8.") from None
