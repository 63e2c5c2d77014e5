"""Takes the HTML out of texts."""

import html

import polars as pl

from pipeline_lib.core.arrays import Strings, as_strings

UNSEEN = (
    r"(?is)<!--.*?-->|<script\b.*?</script\s*>|<style\b.*?</style\s*>|<![a-z][^<>]*>|<\?[^<>]*>"
)
ATTRIBUTES = r"""(?:[\s/](?:=\s*"[^"]*"|=\s*'[^']*'|[^<>])*)?>"""
BLOCKS = (
    "address|article|aside|blockquote|br|caption|dd|div|dl|dt|figcaption|figure|footer|h[1-6]|"
    "header|hr|li|main|nav|ol|option|p|pre|section|table|td|th|title|tr|ul"
)
# These can stand inside a word. Any other tag divides words.
INLINE = "a|abbr|b|big|code|em|font|i|mark|s|small|span|strong|sub|sup|tt|u|wbr"


def strip_html(texts: Strings) -> Strings:
    """A block's edge becomes a line break. A `<` that starts no tag, as in `a < b`, stays."""
    plain = (
        pl.Series(texts)
        .str.replace_all(UNSEEN, " ")
        .str.replace_all(f"(?i)</?(?:{BLOCKS}){ATTRIBUTES}", "\n")
        .str.replace_all(f"(?i)</?(?:{INLINE}){ATTRIBUTES}", "")
        .str.replace_all(f"</?[a-zA-Z][a-zA-Z0-9:-]*{ATTRIBUTES}", " ")
    )
    escaped = plain.str.contains("&[#a-zA-Z]").arg_true()
    if len(escaped):
        plain = plain.scatter(escaped, [html.unescape(text) for text in plain.gather(escaped)])
    return as_strings(plain)
