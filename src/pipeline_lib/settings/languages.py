"""What each language code offers: a stop list, a stemmer, a lemmatizer."""

import contextlib
import itertools
import re
import string
from functools import cache
from importlib.resources import files

from pipeline_lib.errors import UserError

ALIASES = {"nb": "no", "iw": "he", "in": "id", "fil": "tl"}
ELIDING = {"fr", "it", "ca", "oc"}
DOTLESS_I = {"tr", "az"}
# The libraries' own names for languages.
STOP_LIST_CODES = {"nn": "no", "bs": "hr"}
STEMMER_CODES = {"nn": "no"}
LEMMATIZER_CODES = {"no": "nb", "hr": "hbs", "sr": "hbs", "bs": "hbs"}


def base_language(code: str) -> str:
    """`pt-BR` as `pt`."""
    match = re.fullmatch(r"([a-z]{2,3})([-_]\w+)*", code.strip().lower())
    if not match:
        raise UserError(f"`corpus.language` must be a code such as en, de or pt-BR, not {code!r}.")
    return ALIASES.get(match[1], match[1])


@cache
def stemmer_languages() -> set[str]:
    """PyStemmer takes two-letter codes but lists only English names, so each code is tried."""
    import Stemmer

    found = set(STEMMER_CODES)
    for code in map("".join, itertools.product(string.ascii_lowercase, repeat=2)):
        with contextlib.suppress(KeyError):
            Stemmer.Stemmer(code)
            found.add(code)
    return found


def lemmatizer_languages() -> set[str]:
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    return set(SUPPORTED_LANGUAGES) | set(LEMMATIZER_CODES)


def builtin_stopwords(language: str) -> set[str]:
    """Our own short list for English, which keeps negations; stopwords-iso's for the rest."""
    if language == "en":
        return _bundled("stopwords_en.txt")
    import stopwordsiso

    codes = {*stopwordsiso.langs(), *STOP_LIST_CODES}
    require(language, codes, "stop list", "Give `terms.stopwords` a file")
    return set(stopwordsiso.stopwords(STOP_LIST_CODES.get(language, language)))


def function_words(language: str) -> set[str] | None:
    """The stop list with the negations and others that it spares; None if there is no list."""
    if language == "en":
        return builtin_stopwords("en") | _bundled("function_words_en.txt")
    try:
        return builtin_stopwords(language)
    except UserError:
        return None


def _bundled(name: str) -> set[str]:
    return set((files(__package__) / name).read_text("utf-8").split())


def require(language: str, available: set[str], step: str, mend: str) -> None:
    if language not in available:
        raise UserError(
            f"There is no {step} for language `{language}`. {mend}. "
            f"Languages that have one: {', '.join(sorted(available))}."
        )
