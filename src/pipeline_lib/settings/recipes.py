"""What the later stages are told about a run. Derived by the plan, not written by users."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pipeline_lib.settings.base import Block
from pipeline_lib.settings.features import Reduce, Select
from pipeline_lib.settings.models import Model, MultiLabel
from pipeline_lib.settings.run import Run
from pipeline_lib.settings.text import Mapping, Scanning


@dataclass(frozen=True)
class Filter:
    """Which counted features a model may use."""

    bounds: tuple[tuple[int | Literal["auto"], float], ...]
    """`min_df` and `max_df` of each counted group."""
    select: Select


@dataclass(frozen=True)
class GroupWeight(Block):
    weight: str
    scale: float


@dataclass(frozen=True)
class Recipe:
    """How to get from counts to a model."""

    filter: int
    """The place of its filter in the select job."""
    weights: tuple[GroupWeight, ...]
    vector_scale: float | None
    reduce: Reduce | None
    model: Model
    multilabel: MultiLabel


@dataclass(frozen=True)
class PlannedRun:
    """A run, with the places in the cache where its parts lie."""

    run: Run
    folder: Path
    """Holds the run's own results, `metrics.json` among them."""
    sources: dict[str, tuple[Path, ...]]
    """The upstream entries, by role."""
    scanning: Scanning
    mapping: Mapping
