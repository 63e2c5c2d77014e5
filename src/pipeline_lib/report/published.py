"""A run that has a folder among the results."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from pipeline_lib.cache.entries import read_json
from pipeline_lib.results.ranking import Scored
from pipeline_lib.results.wording import method_of
from pipeline_lib.settings.run import Settings


@dataclass(frozen=True)
class Published:
    scored: Scored
    results: Path

    @property
    def folder(self) -> Path:
        return self.results / "experiments" / self.scored.planned.run.experiment

    @property
    def settings(self) -> Settings:
        return self.scored.planned.run.settings

    @property
    def sources(self) -> dict[str, tuple[Path, ...]]:
        return self.scored.planned.sources

    @property
    def names(self) -> dict[str, str]:
        experiment = self.scored.planned.run.experiment
        return {"experiment": experiment, "method": method_of(self.settings)}

    @cached_property
    def split(self) -> dict[str, Any]:
        """The facts about a supervised run's split."""
        facts: dict[str, Any] = read_json(self.sources["split"][0] / "split.json")
        return facts

    def table(self, name: str) -> pl.LazyFrame:
        return pl.scan_parquet(self.folder / f"{name}.parquet", glob=False)
