"""Accepts the best candidates as phrases, and writes the ranked table."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from pipeline_lib.core.arrays import read_table, write_columns
from pipeline_lib.settings.text import THRESHOLDS, Acceptance


def accept(candidates: pa.Table, acceptance: Acceptance) -> pa.Table:
    """The accepted rows with their `score`, the best first. Ties stay in the order of the words."""
    scores = candidates[acceptance.score].to_numpy()
    accepted = scores >= acceptance.threshold
    if acceptance.score in ("chi2", "llr"):
        # These two are as high for words that avoid each other.
        accepted &= candidates["pmi"].to_numpy() > 0
    rows = np.flatnonzero(accepted)
    rows = rows[np.argsort(-scores[rows], kind="stable")[: acceptance.top]]
    return candidates.take(rows).append_column("score", pa.array(scores[rows]))


def choose_phrases(candidates: Path, acceptance: Acceptance, entry: Path) -> None:
    """Writes `collocations.parquet`, `notes.json`, and the same rows as ids: `phrases.parquet`."""
    table = read_table(candidates / "candidates.parquet")
    phrases = _write_ranked(table, acceptance, entry)
    places = [name for name in phrases.column_names if name.startswith("word_")]
    write_columns(entry / "phrases.parquet", **{name: phrases[name] for name in places})
    (entry / "notes.json").write_text(json.dumps(_notes(candidates, table, phrases, acceptance)))


def rank_collocations(
    candidates: Path, terms: Path, acceptances: Sequence[Acceptance], entry: Path
) -> None:
    """Writes a numbered folder for each run, with `collocations.parquet` and `metrics.json`."""
    table = read_table(candidates / "candidates.parquet")
    steps = json.loads((terms / "steps.json").read_bytes())
    for number, acceptance in enumerate(acceptances):
        folder = entry / str(number)
        folder.mkdir()
        phrases = _write_ranked(table, acceptance, folder)
        metrics = {
            "columns": {"n_collocations": len(phrases), "n_candidates": len(table)},
            "ranked_by": acceptance.score,
            "threshold": acceptance.threshold,
            "notes": _notes(candidates, table, phrases, acceptance),
            "steps": steps,
        }
        (folder / "metrics.json").write_text(json.dumps(metrics))


def _write_ranked(candidates: pa.Table, acceptance: Acceptance, folder: Path) -> pa.Table:
    phrases = accept(candidates, acceptance)
    shown = phrases.select(["phrase", "count", "score", *THRESHOLDS])
    with (folder / "collocations.parquet").open("wb") as file:
        pq.write_table(shown, file, compression="lz4", use_dictionary=False)
    return phrases


def _notes(entry: Path, candidates: pa.Table, phrases: pa.Table, how: Acceptance) -> list[str]:
    notes: list[str] = json.loads((entry / "notes.json").read_bytes())
    if not len(candidates):
        notes.append("No word sequence is frequent enough for a phrase. Lower `phrases.min_count`.")
    elif not len(phrases):
        notes.append(
            f"None of the {len(candidates):,} frequent word sequences reaches a {how.score} of "
            f"{how.threshold:g}. Lower `phrases.threshold`."
        )
    elif how.top and len(phrases) < how.top:
        notes.append(f"`phrases.top` is {how.top:,}, but only {len(phrases):,} phrases qualify.")
    return notes
