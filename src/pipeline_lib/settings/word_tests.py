"""Reads word-similarity and analogy files, as they are published."""

import csv
import re
from dataclasses import dataclass
from pathlib import Path

from pipeline_lib.errors import UserError

NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d{1,2})?")
BROKEN_RATING = re.compile(r"(?i)^(nan?|n/a|null|none|-?inf(inity)?|#.*!)$|\d\W\d")
Row = tuple[int, list[str]]


@dataclass(frozen=True)
class SimilarityTest:
    words: list[list[str]]
    """Pairs."""
    ratings: list[float]


@dataclass(frozen=True)
class AnalogyTest:
    words: list[list[str]]
    """Questions: the first word is to the second as the third is to the fourth."""
    sections: list[str]
    """Each question's section."""


def read_word_test(path: str) -> SimilarityTest | AnalogyTest:
    try:
        text = Path(path).read_text(encoding="utf-8-sig")
    except OSError as error:
        raise UserError(f"`vectors.tests`: cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise UserError(f"`vectors.tests`: {path} is not UTF-8. Save it as UTF-8.") from None
    rows = _split_lines(text)
    if not rows:
        raise UserError(f"`vectors.tests`: {path} holds no word pairs and no analogies.")
    sectioned = any(cells[0].startswith(":") for _, cells in rows)
    if sectioned or all(_rating(cells) is None and len(cells) > 3 for _, cells in rows[:2]):
        return _analogies(path, rows)
    return _similarities(path, rows)


def _split_lines(text: str) -> list[Row]:
    """The cells of each line that is neither empty nor a comment, with its number."""
    lines = [
        (number, line.strip())
        for number, line in enumerate(text.split("\n"), start=1)
        if line.strip(' \t,;"') and not line.lstrip(' "').startswith("#")
    ]
    last = lines[-1][1] if lines else ""
    separator = next((mark for mark in "\t;,|" if last.count(mark) >= 2), None)
    if separator is None:
        return [(number, line.split()) for number, line in lines]
    rows = []
    for number, line in lines:
        (cells,) = csv.reader([line.rstrip(separator)], delimiter=separator, skipinitialspace=True)
        rows.append((number, [cell.strip() for cell in cells]))
    return rows


def _rating(cells: list[str]) -> int | None:
    """The place of the first number after two words. SimLex-999 has a tag between them."""
    return next((at for at in range(2, len(cells)) if NUMBER.fullmatch(cells[at])), None)


def _is_header(cells: list[str]) -> bool:
    """Whether a first line names the columns, and is not a pair whose rating is broken."""
    return len(cells) > 2 and _rating(cells) is None and not BROKEN_RATING.search(cells[-1])


def _similarities(path: str, rows: list[Row]) -> SimilarityTest:
    if len(rows) > 1 and _is_header(rows[0][1]):
        rows = rows[1:]
    if all(cells[0].isdigit() and len(cells) > 3 for _, cells in rows):
        rows = [(number, cells[1:]) for number, cells in rows]
    column = _rating(rows[0][1])
    for number, cells in rows:
        if column is None or _rating(cells) != column or not all(cells[:2]):
            raise UserError(
                f"`vectors.tests`: {path}, line {number}: expected two words and a rating, "
                f"but found {' '.join(cells)[:60]!r}. Mend the line, or start it with `#`."
            )
    ratings = [float(cells[column or 0].replace(",", ".")) for _, cells in rows]
    return SimilarityTest([cells[:2] for _, cells in rows], ratings)


def _analogies(path: str, rows: list[Row]) -> AnalogyTest:
    test, section = AnalogyTest([], []), "all"
    for number, cells in rows:
        if cells[0].startswith(":"):
            section = " ".join(cells).lstrip(": ")
        elif len(cells) == 4:
            test.words.append(cells)
            test.sections.append(section)
        else:
            raise UserError(
                f"`vectors.tests`: {path}, line {number}: an analogy needs four words, "
                f"but found {' '.join(cells)[:60]!r}. Mend the line, or start it with `#`."
            )
    if not test.words:
        raise UserError(f"`vectors.tests`: {path} has sections but no analogies.")
    return test
