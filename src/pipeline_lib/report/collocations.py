"""The top collocations of a run."""

from typing import Any

from pipeline_lib.core.arrays import count_rows
from pipeline_lib.report.published import Published

SHOWN = 100
SCORES = {"t": "t-test", "pmi": "PMI", "chi2": "chi-square", "llr": "log-likelihood"}


def describe_collocations(run: Published, text: bool) -> dict[str, Any]:
    top = run.table("collocations").head(SHOWN if text else 0).collect()
    ranking = "llr" if run.settings.phrases.score == "none" else run.settings.phrases.score
    return run.names | {
        "found": count_rows(run.folder / "collocations.parquet"),
        "ranked_by": SCORES[ranking],
        "columns": {ranking: SCORES[ranking]} | SCORES,
        "rows": top.to_dicts(),
    }
