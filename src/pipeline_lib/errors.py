"""The one exception that marks a user's mistake."""

import difflib
from collections.abc import Iterable


class UserError(Exception):
    """A mistake in the config or the data. Its message names the cause and the mend."""


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or all of them when none is near."""
    names = sorted(known)
    nearest = difflib.get_close_matches(word.lower(), [name.lower() for name in names], n=1)
    for name in names:
        if name.lower() in nearest:
            return f"Did you mean `{name}`?"
    return f"Choose from: {', '.join(names)}."


def list_some(values: Iterable[object], most: int = 8) -> str:
    """The first few values, quoted, for a message."""
    items = list(values)
    shown = ", ".join(repr(item) for item in items[:most])
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"
