"""Puts a finished results tree under its stable names."""

import shutil
from pathlib import Path

from pipeline_lib.cache.entries import LOG, MANIFEST, file_sizes, link, remove, write_json


def publish(trees: tuple[Path, ...], results: Path, receipt: Path) -> None:
    """Replaces what `results` shows with the files of `trees`, and lists them in `receipt`."""
    staging = receipt / "staging"
    for tree in trees:
        for name in file_sizes(tree):
            if name in (MANIFEST, LOG):
                continue
            (staging / name).parent.mkdir(parents=True, exist_ok=True)
            # People edit and re-save results, which through a link would change the cache too.
            place = link if "counts" in Path(name).parts[1:] else shutil.copyfile
            place(tree / name, staging / name)
    sizes = file_sizes(staging)
    # Without its receipt an earlier config counts as unpublished, so going back publishes again.
    for other in receipt.parent.iterdir():
        if other != receipt:
            remove(other)
    for name in ("experiments", "best", "report.html"):
        remove(results / name)
    for new in staging.iterdir():
        new.replace(results / new.name)
    write_json(receipt / "published.json", {"files": sizes})
