"""The leaderboard: a row per run, in the config's order."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import polars as pl

from pipeline_lib.core.spreadsheets import safe_for_spreadsheets
from pipeline_lib.results.ranking import Scored, paired_p_value

# Present even when no run fills them, so that programs can rely on them.
ALWAYS = {
    "n_train": pl.Int64,
    "n_test": pl.Int64,
    "cv_score": pl.Float64,
    "test_accuracy": pl.Float64,
    "test_micro_f1": pl.Float64,
    "test_macro_f1": pl.Float64,
}


def write_leaderboard(
    runs: Sequence[Scored], winners: Sequence[Scored], overall: Scored | None, entry: Path
) -> None:
    rows = [_row(run, any(run is winner for winner in winners), overall) for run in runs]
    table = pl.DataFrame(rows, schema_overrides=ALWAYS, infer_schema_length=None)
    table = table.with_columns(pl.col(pl.Null).cast(pl.Float64))
    table.write_parquet(entry / "leaderboard.parquet")
    # Some columns are named after the user's test files.
    table.columns = safe_for_spreadsheets(pl.DataFrame({"name": table.columns}))["name"].to_list()
    safe_for_spreadsheets(table).write_csv(entry / "leaderboard.csv")


def _row(run: Scored, best: bool, overall: Scored | None) -> dict[str, Any]:
    about = run.planned.run
    row = {
        "experiment": about.experiment,
        "run": about.name,
        "task": about.settings.task,
        "settings": json.dumps(about.swept, ensure_ascii=False),
        "best": best,
        "best_overall": run is overall,
    }
    row |= dict.fromkeys(ALWAYS) | run.columns
    if overall is not None and about.settings.supervised:
        row |= {f"{side}_p_value": paired_p_value(run, overall, side) for side in ("cv", "test")}
    return row
