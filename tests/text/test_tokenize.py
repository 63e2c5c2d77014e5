import re
import unicodedata
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline_lib.core.arrays import as_strings
from pipeline_lib.core.tokens import CLAUSE, JOINED, SENTENCE
from pipeline_lib.errors import UserError
from pipeline_lib.settings.text import Scanning
from pipeline_lib.text import scanner
from pipeline_lib.text.tokenize import tokenize
from texts import spell, terms

SIGNS = {JOINED: " ", CLAUSE: " , ", SENTENCE: " | "}


def shown(text, **scanning):
    """The tokens, with `,` for a break inside a sentence and `|` between sentences."""
    tokens, words = tokenize(as_strings([text]), Scanning(**scanning))
    pieces = zip(tokens.breaks, spell(tokens, words)[0], strict=True)
    return "".join(SIGNS[level] + word for level, word in pieces).removeprefix(" | ")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("किताब पुरानी है", ["किताब", "पुरानी", "है"]),
        ("r\u00e9sum\u00e9 re\u0301sume\u0301", ["r\u00e9sum\u00e9"] * 2),
        ("我喜欢猫", ["我", "喜", "欢", "猫"]),
        ("แมวกินข้าว", ["แ", "ม", "ว", "กิ", "น", "ข้", "า", "ว"]),
        ("猫がiPhoneを", ["猫", "が", "iphone", "を"]),
        ("\u304b\u3099 \u304c", ["\u304c"] * 2),
        ("vitamin C", ["vitamin", "c"]),
        ("don't don\u2019t 'quoted'", ["don't", "don't", "quoted"]),
        ("ΟΔΟΣ Москва", ["οδος", "москва"]),
        ("שָׁלוֹם كَتَبَ 한국어", [unicodedata.normalize("NFC", "שָׁלוֹם"), "كَتَبَ", "한국어"]),
        ("co\u00adoperate \ufeffbom\u200e", ["cooperate", "bom"]),
        ("3.14 1,000.5 end.Next", ["3.14", "1,000.5", "end", "next"]),
        ("good👍🏽👍", ["good", "👍🏽", "👍"]),
        ("", []),
    ],
)
def test_every_script_by_default(text, expected):
    assert terms(text) == expected


def test_language_picks_casing_and_elision():
    assert terms("İZMİR ILIK", language="tr") == ["izmir", "ılık"]
    assert terms("I\u0307ZMI\u0307R ILIK") == ["izmir", "ilik"]
    assert terms("l\u2019homme", language="fr") == ["l", "homme"]


def test_token_settings():
    text = "Won 3.5 of 2nd!"
    assert terms(text, tokens={"lowercase": False}) == ["Won", "3.5", "of", "2nd"]
    assert terms(text, tokens={"numbers": False}) == ["won", "of", "2nd"]
    assert terms(text, tokens={"punctuation": True}) == ["won", "3.5", "of", "2nd", "!"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a b, c. D e", "a b , c | D e"),
        ('he left." Then', "he left | Then"),
        ("well-known a - b c--d e- f -g", "well known a , b c , d e , f , g"),
        ("a\r\nb\r\n\r\nc\nD", "a b | c | D"),
        ("好。坏，猫", "好 | 坏 , 猫"),
        ("see example.com now", "see example , com now"),
    ],
)
def test_breaks(text, expected):
    assert shown(text) == expected


@pytest.mark.parametrize(
    ("pattern", "text", "expected"),
    [
        (r"#?\w+", "#tag one, two. Three", "#tag one , two | Three"),
        (r"(?u)\b\w\w+\b", "have a nice day", "have , nice day"),
        (r"\S+", "C++ rocks. Yes", "C++ rocks. | Yes"),
        (r"(a)(b)|c*", "ab x cc", "ab , cc"),
        ("ab", "ab ab", "ab ab"),
        (r"[^;]+", "new york;a\x1eb", "new york , a b"),
        (r"\d+", "none", ""),
    ],
)
def test_custom_pattern(pattern, text, expected):
    assert shown(text, pattern=pattern) == expected


@pytest.mark.parametrize(("pattern", "reason"), [("(a", "unclosed group"), ("(?<=a)b", "look-")])
def test_bad_pattern_is_explained(pattern, reason):
    with pytest.raises(UserError, match=f"`tokens.pattern`.*{reason}"):
        shown("a", pattern=pattern)


@pytest.mark.parametrize("pattern", [None, r"\w+"])
def test_sliced_and_empty_blocks(pattern):
    texts, scanning = as_strings(["skip", "", "a b", "", "c"]), Scanning(pattern=pattern)
    assert spell(*tokenize(texts[1:], scanning)) == [[], ["a", "b"], [], ["c"]]
    assert spell(*tokenize(texts[:0], scanning)) == []


def test_many_long_words_keep_their_spelling():
    words = [f"{'w' * (number % 20)}{number}" for number in range(80_000)]
    tokens, distinct = tokenize(as_strings([" ".join(words)] * 2), Scanning())
    assert distinct.to_pylist() == words
    assert tokens.ids.tolist() == [*range(len(words))] * 2


def letter_for(character, elision):
    """A character's role as one letter, so that a regular expression can be the reference."""
    category, point = unicodedata.category(character), ord(character)
    if character in "'\u2019\u02bc":
        return "-" if elision else "'"
    if character in "_.,":
        return "'" if character == "_" else character
    if character == "\u200b" or category in ("Zs", "Zl", "Zp", "Cc"):
        return " "
    if 0x1F3FB <= point <= 0x1F3FF or 0xE0000 <= point < 0xE01F0:
        return "m"
    if any(low <= point <= high for low, high in (*scanner.EMOJI, (0x20000, 0x3FFFF))):
        return "x"
    if category[0] == "L" or category == "Nl":
        unspaced = any(low <= point <= high for low, high in scanner.UNSPACED)
        return "x" if unspaced else "a"
    return "m" if category[0] == "M" or category == "Cf" else "0" if category[0] == "N" else "-"


def reference(text, punctuation, elision):
    roles = "".join(letter_for(character, elision) for character in text)
    found = re.finditer(r"([a0](?:[a0m]|'[a0]|(?<=0)[.,]0)*|xm*)|[-'.,]m*", roles)
    return [text[slice(*match.span())] for match in found if match[1] or punctuation]


TRICKY = st.sampled_from("aZ09 .,'_-\n\r!。\u2019\u0301\u200d\u200b猫กิ👍🏽\U00020000\U000e0100")
TEXTS = st.lists(st.text(TRICKY | st.characters(codec="utf-8"), max_size=40), max_size=5)


@settings(max_examples=400)
@given(TEXTS, st.booleans(), st.booleans())
def test_scanner_agrees_with_a_plain_reference(texts, punctuation, elision):
    tokens, words = tokenize(as_strings(texts), Scanning(punctuation, None, elision))
    assert spell(tokens, words) == [reference(text, punctuation, elision) for text in texts]
    assert len(set(words.to_pylist())) == len(words)
    for text, (start, stop) in zip(texts, pairwise(tokens.offsets), strict=True):
        alone, _ = tokenize(as_strings([text]), Scanning(punctuation, None, elision))
        assert tokens.breaks[start:stop].tolist() == alone.breaks.tolist()
        assert alone.breaks[:1].tolist() in ([], [SENTENCE])


@given(TEXTS)
def test_pattern_agrees_with_re(texts):
    pattern = "[a-z0-9猫]+|[.!]"
    expected = [re.findall(pattern, unicodedata.normalize("NFC", text)) for text in texts]
    assert spell(*tokenize(as_strings(texts), Scanning(pattern=pattern))) == expected
