"""Finds the optional resources, a spaCy model and WordNet, without loading them."""

import json
import os
import sys
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from pipeline_lib.errors import UserError

WORDNET_FILES = ("index.noun", "data.noun")


@dataclass(frozen=True)
class Tagger:
    name: str
    version: str
    language: str
    folder: Path


def default_tagger(language: str) -> str:
    code = "nb" if language == "no" else language
    return f"{code}_core_{'web' if code in ('en', 'zh') else 'news'}_sm"


@cache
def find_tagger(source: str) -> Tagger:
    """A spaCy model, by the name of its package or by an absolute path."""
    if find_spec("spacy") is None:
        raise UserError(
            "Parts of speech need spaCy, which is not installed. Install the extra with "
            "`pip install '.[spacy]'` in lexmill's checkout, and a model with "
            "`python -m spacy download en_core_web_sm`."
        )
    folder = Path(source)
    if not folder.is_absolute():
        package = find_spec(source) if source.isidentifier() else None
        if package is None or package.origin is None:
            raise UserError(
                f"The spaCy model `{source}` is not installed. Install it with "
                f"`python -m spacy download {source}`, or give its folder as `terms.tagger`."
            )
        folder = Path(package.origin).parent
    try:
        meta = json.loads((folder / "meta.json").read_bytes())
        name, version = f"{meta['lang']}_{meta['name']}", meta["version"]
        # A package keeps the model one folder down.
        inner = folder / f"{name}-{version}"
        folder = inner if inner.is_dir() else folder
        (folder / "config.cfg").stat()
    except (OSError, ValueError, KeyError):
        raise UserError(
            f"`terms.tagger`: {source} is not a spaCy model. Give the folder that holds its "
            "meta.json and config.cfg, or install one: `python -m spacy download en_core_web_sm`."
        ) from None
    return Tagger(name, version, meta["lang"], folder)


def find_wordnet(setting: str | None = None) -> Path:
    """The folder that holds WordNet's database files, or NLTK's zip file of them."""
    places = [Path(setting), Path(setting, "dict")] if setting else _wordnet_places()
    for place in places:
        zipped = place.suffix.lower() == ".zip" and place.is_file()
        if zipped or all((place / name).is_file() for name in WORDNET_FILES):
            return place.absolute()
    problem = (
        f"`terms.wordnet`: {setting} does not hold {' and '.join(WORDNET_FILES)}"
        if setting
        else "`terms.hypernyms` needs WordNet, which was not found"
    )
    raise UserError(
        f"{problem}. Install it with `apt install wordnet-base` or "
        "`python -m nltk.downloader wordnet`, or give its folder as `terms.wordnet`."
    )


def _wordnet_places() -> list[Path]:
    prefixes = (f"{sys.prefix}/share", f"{sys.prefix}/lib", "/usr/share", "/usr/local/share")
    homes = (os.path.expanduser("~"), sys.prefix, *prefixes, "/usr/lib", "/usr/local/lib")
    nltk = [Path(folder) for folder in os.environ.get("NLTK_DATA", "").split(os.pathsep) if folder]
    nltk += [Path(home, "nltk_data") for home in homes]
    names = ("wordnet", "wordnet.zip")
    return [Path("/usr/share/wordnet"), *(d / "corpora" / name for d in nltk for name in names)]
