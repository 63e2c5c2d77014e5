"""Validates raw settings with pydantic and words its complaints for people."""

import dataclasses
import typing
from collections.abc import Iterator
from functools import cache
from typing import Any, Literal, TypeVar

from pydantic import TypeAdapter, ValidationError

from pipeline_lib.errors import UserError, suggest
from pipeline_lib.settings.run import Project, Settings

T = TypeVar("T")

TOP_LEVEL = [field.name for field in dataclasses.fields(Project)] + ["experiments"]


def validate(block: type[T], raw: Any, where: str = "") -> T:
    """`raw` as a `block`, or a UserError that names the key and the mend."""
    if not isinstance(raw, dict):
        raise UserError(f"`{where[:-1]}` must hold keys and values, not {raw!r}.")
    hints = _hints(block)  # type: ignore[arg-type]
    values = {}
    for key, value in raw.items():
        if key not in hints:
            raise UserError(_unknown_key(block, key, raw, where))
        values[key] = _validate_value(hints[key], value, where + key)
    for field in dataclasses.fields(block):  # type: ignore[arg-type]
        required = field.default is field.default_factory is dataclasses.MISSING
        if required and field.name not in raw:
            example = " For example: `corpus: reviews.csv`." if not where else ""
            raise UserError(f"`{where}{field.name}` is missing.{example}")
    try:
        return block(**values)
    except ValueError as error:
        raise UserError(f"`{where[:-1]}`: {error}." if where else f"{error}.") from None


def blocks_in(hint: Any) -> list[type]:
    """The blocks that a field may hold directly."""
    options = typing.get_args(hint) if typing.get_origin(hint) is not tuple else ()
    return [
        option
        for option in (hint, *options)
        if isinstance(option, type) and dataclasses.is_dataclass(option)
    ]


def _validate_value(hint: Any, value: Any, key: str) -> Any:
    # Blocks are walked here, not in pydantic, so that a union of methods gives one complaint.
    blocks = blocks_in(hint)
    if blocks and not (value is None and type(None) in typing.get_args(hint)):
        return validate(_choose_block(blocks, value, key), value, f"{key}.")
    if _mistakes_truth_for_number(hint, value):
        raise UserError(f"`{key}` cannot be {str(value).lower()}. If it is text, put it in quotes.")
    try:
        return _adapter(hint).validate_python(value)
    except ValidationError as error:
        raise UserError(_complaint(hint, value, key, error)) from None


def _choose_block(blocks: list[type], value: Any, key: str) -> type:
    if len(blocks) == 1 or not isinstance(value, dict):
        return blocks[0]
    methods = {name: block for block in blocks for name in _choices(_hints(block)["method"])}
    method = str(value.get("method"))
    if method not in methods:
        raise UserError(f"`{key}.method` cannot be {method!r}. {suggest(method, methods)}")
    return methods[method]


def _unknown_key(block: type, key: str, raw: dict[str, Any], where: str) -> str:
    if block is Settings and key in TOP_LEVEL:
        return f"`{key}` belongs at the top level of the config."
    if "." in key:
        head, _, rest = key.partition(".")
        return f"Dotted keys belong in a sweep. Write `{key}` as `{head}: {{{rest}: ...}}`."
    known = [*_hints(block), *([*TOP_LEVEL, "sweep"] if block is Settings else [])]
    method = f" for method {raw['method']}" if "method" in raw and "method" in known else ""
    return f"Unknown key `{where}{key}`{method}. {suggest(key, known)}"


def _complaint(hint: Any, value: Any, key: str, error: ValidationError) -> str:
    # Of a union's complaints, the deepest is about the option that the user meant.
    worst = max(error.errors(), key=lambda item: len(item["loc"]))
    if choices := list(_choices(hint)):
        return f"`{key}` cannot be {worst['input']!r}. {suggest(str(worst['input']), choices)}"
    if worst["type"] == "missing":
        return f"`{key}` lacks `{worst['loc'][-1]}`."
    if worst["type"] == "string_type" and isinstance(worst["input"], bool | None):
        return f"`{key}` must hold text. Put words such as true and null in quotes."
    reason = worst["msg"].replace("Input should", "it should").removeprefix("Value error, ")
    return f"`{key}` cannot be {value!r}: {reason}."


def _choices(hint: Any) -> Iterator[str]:
    for option in typing.get_args(hint):
        if typing.get_origin(hint) is Literal:
            yield option
        else:
            yield from _choices(option)


def _mistakes_truth_for_number(hint: Any, value: Any) -> bool:
    return isinstance(value, bool) and bool not in (hint, *typing.get_args(hint))


@cache
def _hints(block: type) -> dict[str, Any]:
    return {field.name: field.type for field in dataclasses.fields(block)}


@cache
def _adapter(hint: Any) -> TypeAdapter[Any]:
    return TypeAdapter(hint, config={"coerce_numbers_to_str": True, "allow_inf_nan": False})
