"""`summary.txt`: the top of the leaderboard and the notes, which end a run in the terminal."""

import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path

from pipeline_lib.cache.entries import read_json
from pipeline_lib.results.ranking import Scored
from pipeline_lib.results.wording import METRICS, differences, method_of, show_score

ROWS = 5
NOTES = 8


def write_summary(
    runs: Sequence[Scored], winners: Sequence[Scored], overall: Scored | None, entry: Path
) -> None:
    groups = rank_groups(runs, overall)
    parts = [_table(group) for group in groups]
    notes = [f"Note: {note}" for note in gather_notes(groups, winners, entry)]
    if len(notes) > NOTES:
        notes[NOTES:] = ["More notes are in each experiment's metrics.json."]
    text = "\n\n".join("\n".join(lines) for lines in [*parts, notes] if lines)
    # A label that holds a control code must not steer the terminal.
    text = re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", text)
    (entry / "summary.txt").write_text(text + "\n", encoding="utf-8")


def rank_groups(runs: Sequence[Scored], overall: Scored | None) -> list[list[Scored]]:
    """The runs whose scores can be compared, each group from its best run down."""
    groups: dict[tuple[object, ...], list[Scored]] = {}
    for run in runs:
        settings = run.planned.run.settings
        question = (settings.corpus.path, settings.corpus.label) if settings.supervised else ()
        groups.setdefault((settings.task, run.columns.get("metric"), *question), []).append(run)
    return [
        sorted(group, key=lambda run: (run is not overall, run.score is None, -(run.score or 0)))
        for group in groups.values()
    ]


def lead_groups(groups: list[list[Scored]], winners: Sequence[Scored]) -> list[Scored]:
    """The best published run of each group that has one."""
    published = {id(run) for run in winners}
    return [run for group in groups for run in [r for r in group if id(r) in published][:1]]


def gather_notes(groups: list[list[Scored]], winners: Sequence[Scored], entry: Path) -> list[str]:
    """The notes of each group's best run, once each. Later groups' notes name their run."""
    worded: dict[str, str] = {}
    for place, best in enumerate(lead_groups(groups, winners)):
        name = best.planned.run.experiment
        for note in read_json(entry / "experiments" / name / "metrics.json")["notes"]:
            worded.setdefault(note, f"In `{name}`: {note}" if place else note)
    notes = list(worded.values())
    rivals = [run for run in winners if run.planned.run.settings.supervised]
    if len(rivals) > 1 and all(run.score is None for run in rivals):
        notes.append("Without `split.folds` nothing can choose an experiment: `best` is the first.")
    return notes


def _table(group: list[Scored]) -> list[str]:
    runs = [run.planned.run for run in group]
    # An experiment's name stands for its settings, so only what its sweep varies is spelled out.
    settings = {
        (run.experiment, run.name): differing
        for name in {run.experiment for run in runs[:ROWS]}
        for own in [[run for run in runs if run.experiment == name]]
        for run, differing in zip(own, differences(own), strict=True)
    }
    scores = [_scores(run) for run in group[:ROWS]]
    rows = [["experiment", "method", *scores[0], "settings" if any(settings.values()) else ""]]
    for about, own in zip(runs, scores, strict=False):
        differing = settings[about.experiment, about.name]
        described = " ".join(f"{key}={value}" for key, value in differing.items())
        rows.append([about.experiment, method_of(about.settings), *own.values(), described])
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    lines = [
        "  ".join(cell + " " * (widths[at] - _width(cell)) for at, cell in enumerate(row)).rstrip()
        for row in rows
    ]
    if len(group) > ROWS:
        lines.append(f"... and {len(group) - ROWS:,} more in leaderboard.csv")
    if group[0].planned.run.settings.supervised:
        metric = group[0].columns["metric"]
        baseline = show_score(group[0].columns["baseline"], metric)
        lines.append(f"Scores are {METRICS[metric]}. Always the same answer would get {baseline}.")
    return lines


def _scores(run: Scored) -> dict[str, str]:
    columns, settings = run.columns, run.planned.run.settings
    if settings.supervised:
        return {
            "cross-validated": show_score(columns["cv_score"], columns["metric"]),
            "test": show_score(columns["test_score"], columns["metric"]),
            "features": f"{columns['n_features']:,}",
        }
    if settings.task == "embed":
        return {"words": f"{columns['vocabulary']:,}", "mean of tests": show_score(run.score, "r2")}
    return {"found": f"{columns['n_collocations']:,}"}


def _width(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in text)
