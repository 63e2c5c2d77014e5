"""The settings' fields with their docstrings, from which the schema and the reference are made."""

import ast
import dataclasses
import inspect
import itertools
from dataclasses import dataclass
from functools import cache
from typing import Any

from pydantic import TypeAdapter

from pipeline_lib.settings.validation import blocks_in


@dataclass(frozen=True)
class Key:
    name: str
    hint: Any
    default: Any
    """`dataclasses.MISSING` for a key that must be given."""
    meaning: str

    @property
    def blocks(self) -> list[type]:
        """The blocks that it may hold: none for a plain value, several for a choice of methods."""
        return blocks_in(self.hint)

    @property
    def values(self) -> dict[str, Any]:
        """The JSON Schema of a plain value, with nothing left to refer to."""
        schema = TypeAdapter(self.hint).json_schema()
        inlined: dict[str, Any] = _inline(schema, schema.pop("$defs", {}))
        return inlined


def keys_of(block: type) -> list[Key]:
    meanings = {name: text for base in block.__mro__[::-1] for name, text in _docstrings(base)}
    return [
        Key(
            field.name,
            field.type,
            field.default_factory() if callable(field.default_factory) else field.default,
            meanings.get(field.name, ""),
        )
        for field in dataclasses.fields(block)
    ]


def meaning_of(block: type) -> str:
    return " ".join((block.__doc__ or "").split())


@cache
def _docstrings(block: type) -> list[tuple[str, str]]:
    if not dataclasses.is_dataclass(block):
        return []
    (definition,) = ast.parse(inspect.getsource(block)).body
    assert isinstance(definition, ast.ClassDef)
    return [
        (ast.unparse(field.target), " ".join(str(after.value.value).split()))
        for field, after in itertools.pairwise(definition.body)
        if isinstance(field, ast.AnnAssign) and isinstance(after, ast.Expr)
        if isinstance(after.value, ast.Constant)
    ]


def _inline(schema: Any, definitions: dict[str, Any]) -> Any:
    if isinstance(schema, list):
        return [_inline(item, definitions) for item in schema]
    if not isinstance(schema, dict):
        return schema
    if "$ref" in schema:
        return _inline(definitions[schema["$ref"].rpartition("/")[2]], definitions)
    return {key: _inline(value, definitions) for key, value in schema.items() if key != "title"}
