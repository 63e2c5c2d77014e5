"""Lists the files that a corpus's paths name."""

import glob
import os

from pipeline_lib.errors import UserError
from pipeline_lib.settings.corpus import Corpus, SourceFile


def list_files(corpus: Corpus) -> list[SourceFile]:
    """The corpus's files in reading order, the ready-made test set last."""
    sides = {"train": corpus.path, "test": corpus.test} if corpus.test else {None: corpus.path}
    return [
        file for side, sources in sides.items() for source in sources
        for file in _list_source(str(source), side)
    ]  # fmt: skip


def _list_source(source: str, side: str | None) -> list[SourceFile]:
    if os.path.isdir(source):
        names = sorted(glob.glob("*/**", root_dir=source, recursive=True))
        prefix = f"{side}/" if side else ""
        return [
            SourceFile(f"{source}/{name}", prefix + name, "files", name.split("/")[0], side)
            for name in names
            if os.path.isfile(f"{source}/{name}")
        ]
    if not os.path.exists(source):
        raise UserError(f"The corpus {source} does not exist. Check `corpus.path`.")
    kind = source.rpartition(".")[2].lower()
    return [SourceFile(source, os.path.basename(source), kind, None, side)]
