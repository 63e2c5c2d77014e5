"""Reads noun hypernyms from WordNet's database files, as `wndb(5)` and `cntlist(5)` lay them out.

NLTK's reader refuses Debian's copy, and the little that is needed takes a page.
"""

import zipfile
from collections import Counter, defaultdict
from dataclasses import replace
from functools import cache
from pathlib import Path

from pipeline_lib.errors import UserError
from pipeline_lib.settings.text import Mapping

CLASSES = {"1": "noun", "2": "verb", "3": "adjective", "4": "adverb", "5": "adjective"}


def with_wordnet(mapping: Mapping) -> Mapping:
    """The mapping with WordNet read into its thesaurus, so that it needs no file."""
    if mapping.wordnet is None:
        return mapping
    try:
        entries = _hypernyms(Path(mapping.wordnet), mapping.hypernyms, mapping.tagged)
    except (OSError, ValueError, LookupError, zipfile.BadZipFile):
        entries = ()
    if not entries:
        raise UserError(
            f"{mapping.wordnet} does not hold a whole WordNet. "
            "Install it again, or give another folder as `terms.wordnet`."
        )
    return replace(mapping, wordnet=None, thesaurus=entries)


@cache
def _hypernyms(place: Path, levels: int, tagged: bool) -> tuple[str, ...]:
    """Each noun, a tab, and the name of the synset `levels` above its first sense.

    A name, such as Paris, is an instance and has no hypernym.
    """
    names, parents = {}, {}
    for line in _lines(place, "data.noun"):
        synset, _, _, _, name, rest = line.split(" ", 5)
        names[synset] = name.lower()
        _, found, pointed = rest.partition(" | ")[0].partition(" @ ")
        if found:
            parents[synset] = pointed.partition(" ")[0]
    unsure = set() if tagged else _mostly_other_classes(place)
    entries = []
    for line in _lines(place, "index.noun"):
        fields = line.split()
        word, synset = fields[0], fields[-int(fields[2])]
        if synset in parents and word.isalpha() and len(word) > 1 and word not in unsure:
            for _ in range(min(levels, 30)):
                synset = parents.get(synset, synset)
            entries.append(f"{word}\t{names[synset]}")
    return tuple(entries)


def _mostly_other_classes(place: Path) -> set[str]:
    """The words that WordNet's tagged texts use less as nouns than otherwise, such as `give`."""
    uses: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for line in _lines(place, "cntlist.rev"):
        sense, _, count = line.split()
        word, _, kind = sense.partition("%")
        uses[word][CLASSES[kind[0]]] += int(count)
    return {word for word, counts in uses.items() if counts["noun"] < max(counts.values())}


def _lines(place: Path, name: str) -> list[str]:
    """A file's lines, without the licence, whose lines are indented. A missing file has none."""
    if place.is_dir():
        data = (place / name).read_bytes() if (place / name).exists() else b""
    else:
        with zipfile.ZipFile(place) as archive:
            members = [member for member in archive.namelist() if Path(member).name == name]
            data = archive.read(members[0]) if members else b""
    return [line for line in data.decode("utf-8").splitlines() if line and line[0] != " "]
