"""Writes `report.html`, one page that holds its own styles, scripts and data."""

import itertools
import os
import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import jinja2
import polars as pl
from markupsafe import Markup

from pipeline_lib.core.arrays import read_table
from pipeline_lib.report.charts import draw_chart
from pipeline_lib.report.collocations import describe_collocations
from pipeline_lib.report.corpus import describe_corpus
from pipeline_lib.report.leaderboard import describe_board
from pipeline_lib.report.model import describe_model
from pipeline_lib.report.provenance import describe_provenance
from pipeline_lib.report.published import Published
from pipeline_lib.report.vectors import describe_vectors
from pipeline_lib.results.ranking import Scored, score_run
from pipeline_lib.results.summary import gather_notes, lead_groups, rank_groups
from pipeline_lib.results.wording import METRICS, UNBOUNDED, show_score
from pipeline_lib.settings.recipes import PlannedRun
from pipeline_lib.settings.run import Report

HERE = Path(__file__).parent
MOST_IN_DETAIL = 3


def write_report(
    runs: Sequence[PlannedRun],
    settings: Report,
    results: Path,
    stages: Sequence[Path],
    entry: Path,
) -> None:
    """`results` is the results entry, and `stages` are all the entries behind it."""
    scored = [score_run(planned) for planned in runs]
    rows = pl.DataFrame(read_table(results / "leaderboard.parquet")).to_dicts()
    row_of = {(row["experiment"], row["run"]): row for row in rows}
    overall = next((r for r, row in zip(scored, rows, strict=True) if row["best_overall"]), None)
    groups = rank_groups(scored, overall)
    winners = [run for run, row in zip(scored, rows, strict=True) if row["best"]]
    published = [Published(run, results) for run in winners]
    leaders = [Published(run, results) for run in lead_groups(groups, winners)]
    leaders.sort(key=lambda run: (run.scored is not overall, not run.settings.supervised))
    embedded = [run for run in leaders if run.settings.task == "embed"]
    supervised = [run for run in leaders if run.settings.supervised]
    phrased = [run for run in published if (run.folder / "collocations.parquet").exists()]
    phrased.sort(key=lambda run: run.settings.task != "collocations")
    facts = {
        "text": settings.text,
        "name": _corpus_name(leaders[0]),
        "notes": gather_notes(groups, winners, results),
        "corpus": describe_corpus(leaders[0], settings.text),
        "boards": [describe_board(group, row_of) for group in groups if _worth_a_board(group)],
        "models": [describe_model(run, settings.text) for run in supervised[:MOST_IN_DETAIL]],
        "collocations": [
            describe_collocations(run, settings.text) for run in phrased[:MOST_IN_DETAIL]
        ],
        "vectors": describe_vectors(embedded[0], settings.text) if embedded else None,
        "provenance": describe_provenance(published, [*stages, results]),
    }
    page = _environment().get_template("page.html").render(facts)
    # A file's name may hold bytes that are not UTF-8.
    (entry / "report.html").write_text(page, encoding="utf-8", errors="backslashreplace")


def _worth_a_board(group: list[Scored]) -> bool:
    return len(group) > 1 or group[0].planned.run.settings.supervised


def _corpus_name(run: Published) -> str:
    first, *others = run.settings.corpus.path
    name = os.path.basename(first if isinstance(first, str) else first.url)
    return f"{name} and {len(others):,} more" if others else name


def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(HERE / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    environment.filters |= {"number": _number, "coded": _coded, "score": show_score}
    environment.globals |= {"asset": _asset, "METRICS": METRICS, "UNBOUNDED": UNBOUNDED}
    environment.globals["draw"] = partial(draw_chart, numbers=itertools.count(1))
    return environment


def _asset(name: str) -> Markup:
    return Markup((HERE / "assets" / name).read_text(encoding="utf-8"))


def _coded(message: str) -> Markup:
    """A message with what it puts in backticks set as code."""
    parts = enumerate(re.split(r"`([^`]+)`", message))
    return Markup().join(Markup("<code>{}</code>").format(p) if at % 2 else p for at, p in parts)


def _number(value: Any) -> str:
    if value is None:
        return "–"
    if not isinstance(value, float):
        return f"{value:,}" if isinstance(value, int) else str(value)
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.{3 if abs(value) < 1 else 4}g}"
