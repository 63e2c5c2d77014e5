"""The config's JSON Schema, for editors. It covers shorthands, and leaves bad mixes to a run."""

import dataclasses
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from pipeline_lib.settings.corpus import Url
from pipeline_lib.settings.documented import Key, keys_of, meaning_of
from pipeline_lib.settings.loading import LISTS, SWITCHES
from pipeline_lib.settings.run import Project, Settings

Schema = dict[str, Any]


def config_schema() -> Schema:
    blocks = _properties([Settings], "")
    own = {name: {"$ref": f"#/$defs/{name}"} for name in [*blocks, "sweep"]}
    swept = {
        key: {"type": "array", "minItems": 1, "items": {"$ref": pointer}}
        for name, schema in blocks.items()
        for key, pointer in _dotted(name, f"#/$defs/{name}", schema)
    }
    sweep = _closed(swept) | {"description": "Lists of values to try, in every combination."}
    experiments = {
        "type": "object",
        "description": "Named experiments. The top-level blocks are their defaults.",
        "additionalProperties": _closed(own),
    }
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "lexmill config",
        **_closed(own | _properties([Project], "") | {"experiments": experiments}),
        "$defs": blocks | {"sweep": sweep},
    }


def _closed(properties: Schema) -> Schema:
    # No key is required, since an experiment or a later file may give it.
    return {"type": ["object", "null"], "additionalProperties": False, "properties": properties}


def _properties(blocks: list[type], where: str) -> Schema:
    """The keys of any of `blocks`: an experiment may inherit its `method` from the top level."""
    options: dict[str, list[Schema]] = defaultdict(list)
    for block in blocks:
        for key in keys_of(block):
            schema = _block(key, where + key.name) if key.blocks else _value(key, where + key.name)
            if schema not in options[key.name]:
                options[key.name].append(schema)
    return {name: own[0] if len(own) == 1 else {"anyOf": own} for name, own in options.items()}


def _value(key: Key, dotted: str) -> Schema:
    schema = key.values
    if dotted in LISTS:
        options = schema.get("anyOf", [schema])
        schema = {"anyOf": [*options, *(item["items"] for item in options if "items" in item)]}
    if key.default is not dataclasses.MISSING:
        schema["default"] = key.default
    return schema | ({"description": key.meaning} if key.meaning else {})


def _block(key: Key, dotted: str) -> Schema:
    schema = _closed(_properties(key.blocks, f"{dotted}."))
    if dotted in SWITCHES:
        schema["type"].append("boolean")
    if dotted == "corpus":
        schema["type"] += ["string", "array"]
        schema["properties"] |= _properties([Url], "")
    if len(key.blocks) == 1:
        return schema | {"description": key.meaning or meaning_of(key.blocks[0])}
    return schema | {"allOf": [_only_own_keys(block) for block in key.blocks]}


def _only_own_keys(block: type) -> Schema:
    keys = {key.name: key for key in keys_of(block)}
    return {
        "if": {"properties": {"method": keys["method"].values}, "required": ["method"]},
        "then": {"propertyNames": {"enum": list(keys)}},
    }


def _dotted(key: str, pointer: str, schema: Schema) -> Iterator[tuple[str, str]]:
    yield key, pointer
    for name, inner in schema.get("properties", {}).items():
        yield from _dotted(f"{key}.{name}", f"{pointer}/properties/{name}", inner)
