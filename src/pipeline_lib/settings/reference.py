"""Writes the tables of `config/README.md`, and `config/schema.json`. Run it as `make reference`."""

import dataclasses
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pipeline_lib.settings.documented import Key, keys_of, meaning_of
from pipeline_lib.settings.loading import SWITCHES
from pipeline_lib.settings.run import Project, Settings
from pipeline_lib.settings.schema import config_schema

MARK = "<!-- `make reference` writes the rest of this page from the settings' docstrings. -->"
TYPES = {
    "string": "text",
    "integer": "integer",
    "number": "number",
    "boolean": "`true`, `false`",
    "null": "`null`",
    "object": "`{url, sha256}`",
}
BOUNDS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}


def reference_files(folder: Path) -> dict[Path, str]:
    """What the two files in the config folder should hold."""
    introduction = (folder / "README.md").read_text(encoding="utf-8").partition(MARK)[0]
    keys = keys_of(Settings) + keys_of(Project)
    parts = [introduction + MARK, "## Top-level keys", _table(keys), *_sections(keys, "")]
    return {
        folder / "README.md": "\n\n".join(filter(None, parts)) + "\n",
        folder / "schema.json": json.dumps(config_schema(), indent=1, ensure_ascii=False) + "\n",
    }


def _sections(keys: list[Key], where: str) -> Iterator[str]:
    for key in (key for key in keys if key.blocks):
        dotted = where + key.name
        yield f"{'###' if where else '##'} `{dotted}`"
        if len(key.blocks) > 1:
            yield from _methods(key)
            continue
        own, switch = keys_of(key.blocks[0]), ""
        if dotted in SWITCHES:
            switch = " On by default." if key.default else " Off by default; `true` turns it on."
        yield meaning_of(key.blocks[0]) + switch
        yield _table(own)
        yield from _sections(own, f"{dotted}.")


def _methods(key: Key) -> Iterator[str]:
    tables = [keys_of(block) for block in key.blocks]
    shared = [item for item in tables[0] if all(item in table for table in tables)]
    yield f"`method` decides which keys apply. The default is `{key.default.method}`."
    yield _table(shared)
    for block, table in zip(key.blocks, tables, strict=True):
        (method,) = (item for item in table if item.name == "method")
        yield f"### `{key.name}.method`: {_values(method.values)}"
        yield f"{meaning_of(block)} {method.meaning}".strip()
        yield _table([item for item in table if item not in [*shared, method]])


def _table(keys: list[Key]) -> str:
    rows = [
        f"| `{key.name}` | {_values(key.values)} | {_default(key.default)} | {key.meaning} |"
        for key in (dataclasses.replace(k, meaning=k.meaning.replace("|", r"\|")) for k in keys)
        if not key.blocks
    ]
    head = ["| Key | Values | Default | Meaning |", "|---|---|---|---|"]
    return "\n".join(head + rows) if rows else ""


def _values(schema: dict[str, Any]) -> str:
    if "anyOf" in schema:
        return ", ".join(map(_values, schema["anyOf"]))
    if "enum" in schema or "const" in schema:
        return ", ".join(f"`{value}`" for value in schema.get("enum") or [schema["const"]])
    if schema["type"] == "array":
        return f"list of ({_values(schema['items'])})"
    bounds = [f"{sign} {schema[name]:g}" for name, sign in BOUNDS.items() if name in schema]
    return f"{TYPES[schema['type']]} {' and '.join(bounds)}".strip()


def _default(value: Any) -> str:
    if value is dataclasses.MISSING:
        return "required"
    is_word = isinstance(value, str) and value[:1].isalpha()
    return f"`{value if is_word else json.dumps(value)}`"


if __name__ == "__main__":
    for path, text in reference_files(Path(sys.argv[1])).items():
        path.write_text(text, encoding="utf-8")
