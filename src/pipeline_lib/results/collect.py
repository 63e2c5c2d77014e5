"""Lays out the tree that `results/` will show."""

import itertools
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pipeline_lib.cache.entries import MANIFEST, link, read_json, write_json
from pipeline_lib.cache.jobs import plain
from pipeline_lib.results.leaderboard import write_leaderboard
from pipeline_lib.results.ranking import Scored, choose_best, choose_overall, score_run
from pipeline_lib.results.summary import write_summary
from pipeline_lib.results.supervised import export_supervised
from pipeline_lib.results.text import export_text
from pipeline_lib.settings.recipes import PlannedRun


def collect_results(runs: Sequence[PlannedRun], versions: dict[str, str], entry: Path) -> None:
    """Writes the leaderboard, a folder for each experiment, and `best/`."""
    scored = [score_run(planned) for planned in runs]
    winners = []
    for name, group in itertools.groupby(scored, key=lambda run: run.planned.run.experiment):
        own = list(group)
        best, chosen = choose_best(own)
        winners.append(best)
        folder = entry / "experiments" / name
        unchosen = [] if chosen else ["Nothing to choose by: this is the first run, not the best."]
        _export(best, folder, {"chosen": chosen}, unchosen if len(own) > 1 else [], versions)
        if best.planned.run.settings.publish == "all":
            for run in own:
                _export(run, folder / "runs" / run.planned.run.name, {}, [], versions)
    overall = choose_overall(winners)
    if overall is not None:
        link(entry / "experiments" / overall.planned.run.experiment, entry / "best")
    write_leaderboard(scored, winners, overall, entry)
    write_summary(scored, winners, overall, entry)


def _export(
    run: Scored, folder: Path, facts: dict[str, Any], notes: list[str], versions: dict[str, str]
) -> None:
    planned = run.planned
    folder.mkdir(parents=True)
    if planned.run.settings.supervised:
        facts = facts | export_supervised(planned, run.metrics, folder)
    else:
        link(planned.folder, folder)
        (folder / "metrics.json").unlink()
    notes = [*export_text(planned, folder), *notes]
    names = {"experiment": planned.run.experiment, "run": planned.run.name}
    metrics = {key: value for key, value in run.metrics.items() if key not in ("columns", "filter")}
    notes = [*metrics.get("notes", []), *notes]
    summary = names | {"task": planned.run.settings.task} | run.columns | facts
    write_json(folder / "metrics.json", summary | metrics | {"notes": notes})
    readings = [read_json(source / MANIFEST) for source in planned.sources["documents"]]
    origin = {
        "settings": plain(planned.run.settings),
        "corpus_hashes": [reading["settings"]["content"] for reading in readings],
        "versions": versions,
    }
    write_json(folder / "settings.json", origin)
