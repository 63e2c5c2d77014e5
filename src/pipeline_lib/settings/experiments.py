"""Merges defaults, experiments and sweeps into validated runs."""

import itertools
import math
import re
from collections.abc import Iterator
from dataclasses import fields
from functools import reduce
from typing import Any

from pipeline_lib.errors import UserError
from pipeline_lib.settings.loading import Raw
from pipeline_lib.settings.run import Config, Project, Run, Settings
from pipeline_lib.settings.validation import validate
from pipeline_lib.settings.vectors import AnyVectors

DEFAULT_METHODS = {"model": "multinomial_nb", "vectors": "svd"}
# Keys that mean the same for every method of a block, and so outlive a change of method.
SHARED_KEYS = {"model": set(), "vectors": {field.name for field in fields(AnyVectors)}}


def merge(base: Raw, over: Raw, top: bool = True) -> Raw:
    """Mappings merge key by key; lists and null replace; a new method drops the old one's keys."""
    merged = dict(base)
    for key, value in over.items():
        old = base.get(key)
        if isinstance(old, dict) and isinstance(value, dict):
            if top and key in DEFAULT_METHODS:
                method = old.get("method", DEFAULT_METHODS[key])
                if value.get("method", method) != method:
                    old = {name: old[name] for name in old if name in SHARED_KEYS[key]}
            value = merge(old, value, top=False)
        merged[key] = value
    return merged


def resolve_config(raw: Raw) -> Config:
    """Every run that a config describes."""
    defaults = dict(raw)
    keys = [field.name for field in fields(Project)]
    project = validate(Project, {key: defaults.pop(key) for key in keys if key in defaults})
    if "experiments" not in defaults:
        runs = _expand("default", {}, defaults, project)
        return Config(project, tuple(runs), bare=not {"model", "task", "sweep"} & set(raw))
    experiments = defaults.pop("experiments")
    if not isinstance(experiments, dict) or not experiments:
        raise UserError("`experiments` must map names to settings, such as `baseline: {}`.")
    _check_names(list(experiments))
    found: list[Run] = []
    for name, own in experiments.items():
        if not isinstance(own, dict | None):
            raise UserError(f"`experiments.{name}` must hold settings, or `{{}}` for the defaults.")
        try:
            found += _expand(name, defaults, own or {}, project)
        except UserError as error:
            raise UserError(f"In experiment `{name}`: {error}") from None
    return Config(project, tuple(found), bare=False)


def _check_names(names: list[str]) -> None:
    """Names become folders, also on file systems that ignore case."""
    folded = [name.casefold() for name in names]
    for name in names:
        if not re.fullmatch(r"\w([\w .+=,()-]{0,78}[\w+)])?", name):
            raise UserError(
                f"The experiment name {name!r} cannot name a folder. "
                "Use at most 80 letters, digits, `_` and `-`."
            )
        if folded.count(name.casefold()) > 1:
            raise UserError(f"Two experiments are named `{name}` but for case. Rename one.")


def _expand(name: str, defaults: Raw, own: Raw, project: Project) -> Iterator[Run]:
    base = merge(defaults, own)
    sweep = base.pop("sweep", None) or {}
    _check_sweep(sweep, project.max_runs)
    for number, values in enumerate(itertools.product(*sweep.values()), start=1):
        swept = dict(zip(sweep, values, strict=True))
        # Whole blocks first, then methods, so that neither undoes a dotted key.
        order = sorted(swept, key=lambda key: (key.count("."), not key.endswith(".method")))
        layers = [_nest(key, swept[key]) for key in order]
        settings = validate(Settings, _fill(reduce(merge, layers, base)))
        written = reduce(merge, layers, own).get("select") or {}
        if "keep" in written and "score" not in written and settings.select.score == "none":
            raise UserError("`select.keep` needs a score to rank by. Add `select.score: chi2`.")
        yield Run(name, str(number), swept, settings)


def _check_sweep(sweep: Any, max_runs: int) -> None:
    if not isinstance(sweep, dict):
        raise UserError("`sweep` must map settings to lists, such as `model.alpha: [0.1, 1]`.")
    for key, values in sweep.items():
        if not isinstance(values, list) or not values:
            raise UserError(
                f"`sweep.{key}` must be a list of values to try. "
                "Write a nested key with dots, as in `model.alpha: [0.1, 1]`."
            )
        if key in ("task", "metric", "publish"):
            raise UserError(f"`{key}` cannot be swept. Write an experiment for each value.")
    runs = math.prod(len(values) for values in sweep.values())
    if runs > max_runs:
        raise UserError(
            f"The sweep has {runs:,} runs, over the limit of {max_runs:,}. "
            "Shorten its lists or raise `max_runs`."
        )


def _nest(dotted: str, value: Any) -> Raw:
    head, _, rest = dotted.partition(".")
    return {head: _nest(rest, value) if rest else value}


def _fill(raw: Raw) -> Raw:
    """Adds the defaults that depend on other keys. An empty block stands for its defaults."""
    known = {field.name for field in fields(Settings)}
    raw = {key: value for key, value in raw.items() if value is not None or key not in known}
    methods = DEFAULT_METHODS | ({"model": "ridge"} if raw.get("task") == "regress" else {})
    for block, method in methods.items():
        if isinstance(raw.get(block, {}), dict):
            raw[block] = {"method": method} | raw.get(block, {})
    if isinstance(raw.get("select"), dict) and raw["select"].get("p_value") is not None:
        raw["select"] = {"keep": None} | raw["select"]
    return raw
