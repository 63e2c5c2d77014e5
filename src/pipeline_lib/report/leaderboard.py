"""A leaderboard for each group of comparable runs, and their scores by the features kept."""

from collections import defaultdict
from typing import Any

from pipeline_lib.results.ranking import Scored
from pipeline_lib.results.wording import differences, method_of

MOST_ROWS = 500
MOST_CURVES, MOST_LINES = 4, 8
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
    rows = []
    for scored, run, differing in zip(group[:MOST_ROWS], runs, differences(runs), strict=False):
        row = row_of[run.experiment, run.name]
        tied = (row.get("cv_p_value") or 0) > SIGNIFICANT
        own = {"method": method_of(run.settings), "differing": _by_block(differing), "tied": tied}
        rows.append(row | own | {"score": scored.score})
    supervised = runs[0].settings.supervised
    columns = dict.fromkeys(name for run in group for name in run.columns)
    return {
        "task": runs[0].settings.task,
        "supervised": supervised,
        "metric": group[0].columns.get("metric"),
        "runs": len(group),
        "rows": rows,
        "columns": [name for name in columns if any(row[name] is not None for row in rows)],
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
    curves = []
    for name, own in experiments.items():
        lines: dict[str, dict[int, float]] = defaultdict(dict)
        methods = {method_of(run.planned.run.settings) for run in own}
        for run, differing in zip(own, differences([r.planned.run for r in own]), strict=True):
            settings = run.planned.run.settings
            words = [SCORES[settings.select.score], *[method_of(settings)] * (len(methods) > 1)]
            words += [f"{key} {value}" for key, value in differing.items() if key not in DRAWN]
            lines[", ".join(words)][run.columns["n_features"]] = run.columns[f"{side}_score"]
        drawn = [(line, scores) for line, scores in lines.items() if len(scores) > 1]
        points = [
            {"line": line, "features": features, "score": score}
            for line, scores in sorted(drawn[:MOST_LINES])
            for features, score in sorted(scores.items())
        ]
        if points:
            hidden = max(0, len(drawn) - MOST_LINES)
            curves.append({"experiment": name, "side": side, "points": points, "hidden": hidden})
    return curves[:MOST_CURVES]
