"""What the text stages add to the published folder of any run."""

from pathlib import Path

from pipeline_lib.cache.entries import link, read_json
from pipeline_lib.settings.recipes import PlannedRun


def export_text(planned: PlannedRun, folder: Path) -> list[str]:
    """Adds the word-to-term table, and the phrases that the run used. Returns notes on them."""
    notes: list[str] = []
    for entry in (*planned.sources.get("terms", ()), *planned.sources.get("phrases", ())):
        for name in ("words.parquet", "collocations.parquet"):
            if (entry / name).exists() and not (folder / name).exists():
                link(entry / name, folder / name)
        if (entry / "notes.json").exists():
            notes += read_json(entry / "notes.json")
    return notes
