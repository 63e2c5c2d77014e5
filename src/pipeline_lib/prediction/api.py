"""A saved model as Python programs use it."""

from collections.abc import Iterable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import polars as pl

from pipeline_lib.core.arrays import as_strings
from pipeline_lib.prediction.labelling import label_documents
from pipeline_lib.prediction.model import Model


@dataclass(frozen=True, repr=False)
class Predictor:
    _model: Model

    @property
    def classes(self) -> list[str]:
        """The labels that it can give; none for a model that predicts a number."""
        return list(self._model.decision.classes)

    def predict(self, texts: Iterable[str | None], explain: int = 0) -> pl.DataFrame:
        """A row for each text: `predicted` and `confidence`. None counts as an empty text.

        `explain` adds that many deciding `terms`, with their `contributions`.
        """
        if isinstance(texts, str | bytes):
            raise TypeError("`texts` must be a list of texts; for one text, pass [text].")
        if explain < 0:
            raise ValueError("`explain` cannot be negative.")
        given = texts if isinstance(texts, pl.Series) else list(texts)
        column = pl.Series("text", given, pl.String).fill_null("")
        if self._model.reading.get("strip_html"):
            from pipeline_lib.reading.markup import strip_html

            column = pl.Series("text", strip_html(as_strings(column)))
        return pl.concat(label_documents(self._model, [column.to_frame()], explain))

    def __repr__(self) -> str:
        return f"Predictor({str(self._model.folder)!r})"


def load_model(folder: str | PathLike[str]) -> Predictor:
    """Opens a `model/` folder, or the experiment's folder that holds one."""
    return Predictor(Model.load(Path(folder)))
