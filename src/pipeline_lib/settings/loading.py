"""Reads config files into plain mappings, with shorthands expanded and paths made absolute."""

import os
import re
from collections.abc import Hashable, Iterable
from pathlib import Path
from typing import Any

import yaml

from pipeline_lib.errors import UserError

Raw = dict[str, Any]

PATHS = {
    "corpus.path",
    "corpus.test",
    "phrases.stopwords",
    "terms.stopwords",
    "terms.thesaurus",
    "terms.wordnet",
    "vectors.tests",
    "vectors.path",
}
LISTS = {
    "corpus.path",
    "corpus.test",
    "corpus.text",
    "terms.pos",
    "phrases.patterns",
    "vectors.tests",
}
WORD_LISTS = {"terms.stopwords", "phrases.stopwords"}
SWITCHES = {"report", "reduce", "features.words", "features.chars", "features.vectors"}
TRUTH = {"yes": True, "on": True, "no": False, "off": False}


class _Loader(yaml.SafeLoader):
    """YAML 1.2's scalars, so `no` and `010` stay text and `1e-3` is a number; no repeated keys."""

    yaml_implicit_resolvers: dict[Any, Any] = {}  # noqa: RUF012

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                problem = f"the key `{key.value}` appears twice; keep one"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            seen.add(str(key.value))
        return {str(key): value for key, value in super().construct_mapping(node, deep).items()}


for _tag, _pattern in {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"-?(0|[1-9][0-9_]*)",
    "float": r"-?([0-9]*\.[0-9]+([eE][-+]?[0-9]+)?|[0-9]+[eE][-+]?[0-9]+)",
    "merge": r"<<",
}.items():
    _Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(f"({_pattern})$"), None)


def load_file(path: Path) -> Raw:
    """One config file. Its paths are relative to the file."""
    try:
        raw = yaml.load(path.read_bytes(), _Loader)
    except OSError as error:
        raise UserError(f"Cannot read the config {path}: {error.strerror}.") from None
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise UserError(f"{path}{line}: {error.problem}.") from None
    except yaml.YAMLError:
        raise UserError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    if not isinstance(raw, dict):
        raise UserError(f"{path} must hold settings, such as `corpus: reviews.csv`.")
    return tidy(raw, [path.absolute().parent])


def load_inline(block: str, text: str) -> Raw:
    """One block's settings as a command's argument gives them: `text: body, sheet: 2`."""
    try:
        raw = yaml.load(text if text.lstrip().startswith("{") else f"{{{text}}}", _Loader)
    except yaml.YAMLError:
        raise UserError(f"Cannot read {text!r}. Write it as 'key: value, key: value'.") from None
    tidied: Raw = _tidy_value(block, raw, [Path.cwd()])
    return tidied


def load_overrides(raw: Raw, folders: list[Path]) -> Raw:
    """Settings from a command line, where every nested value arrives as text."""

    def parse(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: parse(item) for key, item in value.items()}
        if isinstance(value, list):
            return [parse(item) for item in value]
        if isinstance(value, str) and re.fullmatch(r"-?\w[\w.+-]*", value):
            return yaml.load(value, _Loader)
        return value

    return tidy(parse(raw), folders)


def tidy(raw: Raw, folders: list[Path]) -> Raw:
    """Expands shorthands. A relative path starts at the first of `folders` that holds it."""
    tidied = {key: _tidy_value(key, value, folders) for key, value in raw.items()}
    if isinstance(raw.get("experiments"), dict):
        tidied["experiments"] = {
            name: tidy(own, folders) if isinstance(own, dict) else own
            for name, own in raw["experiments"].items()
        }
    if isinstance(raw.get("sweep"), dict):
        tidied["sweep"] = {
            key: [_tidy_value(key, value, folders) for value in values]
            if isinstance(values, list)
            else values
            for key, values in raw["sweep"].items()
        }
    return tidied


def _tidy_value(key: str, value: Any, folders: list[Path]) -> Any:
    if key == "corpus" and (isinstance(value, str | list) or _is_url(value)):
        value = {"path": value}
    if key == "corpus.language" and value is False:
        return "no"
    if (key in SWITCHES or key in WORD_LISTS) and isinstance(value, str):
        value = TRUTH.get(value.lower(), value)
    if key in SWITCHES and isinstance(value, bool):
        return {} if value else None
    if key in PATHS and not (key in WORD_LISTS and isinstance(value, list)):
        value = _absolute(value, folders)
    if key == "terms.tagger" and isinstance(value, str):
        # A bare word that names no folder is an installed package.
        path = _absolute(value, folders)
        return value if value.isidentifier() and not os.path.isdir(path) else path
    if key in LISTS:
        return value if value is None or isinstance(value, list) else [value]
    if isinstance(value, dict):
        return {name: _tidy_value(f"{key}.{name}", item, folders) for name, item in value.items()}
    return value


def _is_url(value: Any) -> bool:
    return isinstance(value, dict) and "url" in value


def _absolute(value: Any, folders: Iterable[Path]) -> Any:
    if isinstance(value, list):
        return [_absolute(item, folders) for item in value]
    if not isinstance(value, str) or not value or "://" in value:
        return value
    paths = [os.path.abspath(folder / os.path.expanduser(value)) for folder in folders]
    return next((path for path in paths if os.path.exists(path)), paths[0])
