"""A leaderboard for each group of comparable runs, and their scores by the features kept."""

from collections import defaultdict
from typing import Any

from pipeline_lib.results.ranking import Scored
from pipeline_lib.results.wording import differences, method_of

MOST_ROWS = 500
MOST_CURVES = 4
SIGNIFICANT = 0.05
DRAWN = ("select.score", "select.keep")
SCORES = {
    "df": "document frequency",
    "chi2": "chi-square",
    "mi": "mutual information",
    "pmi": "pointwise MI",
    "correlation": "correlation",
}


def describe_board(
    group: list[Scored], row_of: dict[tuple[str, str], dict[str, Any]]
) -> dict[str, Any]:
    """`row_of` gives the row of `leaderboard.parquet` for an experiment and a run."""
    runs = [run.planned.run for run in group]
    rows: list[dict[str, Any]] = []
    for scored, run, differing in zip(group[:MOST_ROWS], runs, differences(runs), strict=False):
        row = row_of[run.experiment, run.name]
        tied = (row.get("cv_p_value") or 0) > SIGNIFICANT
        own = {"method": method_of(run.settings), "differing": _by_block(differing), "tied": tied}
        rows.append(row | own | {"score": scored.score, "tests": scored.metrics.get("tests", {})})
    supervised = runs[0].settings.supervised
    columns = dict.fromkeys(name for run in group for name in run.columns)
    return {
        "task": runs[0].settings.task,
        "supervised": supervised,
        "metric": group[0].columns.get("metric"),
        "runs": len(group),
        "rows": rows,
        "columns": [name for name in columns if any(row[name] is not None for row in rows)],
        "tests": list(dict.fromkeys(name for row in rows for name in row["tests"])),
        "curves": _curves(group) if supervised else [],
    }


def _by_block(settings: dict[str, str]) -> dict[str, dict[str, str]]:
    blocks: dict[str, dict[str, str]] = defaultdict(dict)
    for key, value in settings.items():
        if not any(other.startswith(f"{key}.") for other in settings):
            block, _, name = key.rpartition(".")
            blocks[block][name] = value
    return blocks


def _curves(group: list[Scored]) -> list[dict[str, Any]]:
    """For each experiment that varies `select.keep`, a line for each way of selecting."""
    side = "cv" if group[0].columns["cv_score"] is not None else "test"
    experiments = defaultdict(list)
    for run in group:
        selects = run.planned.run.settings.select.score != "none"
        if selects and run.columns[f"{side}_score"] is not None:
            experiments[run.planned.run.experiment].append(run)
    curves = [
        {"experiment": name, "side": side} | _lines(own, side) for name, own in experiments.items()
    ]
    return [curve for curve in curves if curve["points"]][:MOST_CURVES]


def _lines(ranked: list[Scored], side: str) -> dict[str, Any]:
    """Where a sweep varies other settings too, each line holds them as its best run has them."""
    runs = [run.planned.run for run in ranked]
    held: dict[str, Any] = {}
    lines: dict[str, dict[int, float]] = defaultdict(dict)
    varied = False
    for scored, run, differing in zip(ranked, runs, differences(runs), strict=True):
        score = SCORES[run.settings.select.score]
        others = {key: value for key, value in differing.items() if key not in DRAWN}
        others["method"] = method_of(run.settings)
        if held.setdefault(score, others) == others:
            lines[score][scored.columns["n_features"]] = scored.columns[f"{side}_score"]
        else:
            varied = True
    points = [
        {"line": line, "features": features, "score": score}
        for line, scores in sorted(lines.items())
        for features, score in sorted(scores.items())
        if len(scores) > 1
    ]
    return {"points": points, "varied": varied}
