"""What it takes to repeat the results: settings, hashes, versions, time and memory."""

import platform
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path
from typing import Any

import yaml

from pipeline_lib.cache.entries import MANIFEST, read_json
from pipeline_lib.report.published import Published

MOST_CONFIGS = 50
MOST_JOBS = 500


def describe_provenance(published: Sequence[Published], entries: Sequence[Path]) -> dict[str, Any]:
    origins = [read_json(run.folder / "settings.json") for run in published[:MOST_CONFIGS]]
    configs = {
        run.names["experiment"]: yaml.safe_dump(
            origin["settings"], sort_keys=False, allow_unicode=True, default_flow_style=None
        )
        for run, origin in zip(published, origins, strict=False)
    }
    hashes = {
        tuple(origin["corpus_hashes"]): origin["settings"]["corpus"]["path"] for origin in origins
    }
    jobs = [
        {name: manifest[name] for name in ("title", "seconds", "peak_mb")}
        for manifest in (read_json(entry / MANIFEST) for entry in entries)
    ]
    own = {name: metadata.version(name) for name in ("lexmill", "snakemake")}
    return {
        "configs": configs,
        "hashes": hashes,
        "versions": own | {"python": platform.python_version()} | origins[0]["versions"],
        "jobs": jobs[:MOST_JOBS],
        "n_jobs": len(jobs),
        "seconds": sum(job["seconds"] for job in jobs),
        "peak_mb": max(job["peak_mb"] for job in jobs),
    }
