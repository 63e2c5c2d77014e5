"""lexmill: text mining from a corpus to evaluated models and word vectors.

The names below are the Python API. Each is imported on first use, because planning a run imports
this package too and must not wait for the numeric libraries.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pipeline_lib.errors import UserError as UserError
    from pipeline_lib.prediction.api import Predictor as Predictor
    from pipeline_lib.prediction.api import load_model as load_model
    from pipeline_lib.prediction.word_vectors import load_vectors as load_vectors
    from pipeline_lib.results.matrix import DocumentTermMatrix as DocumentTermMatrix
    from pipeline_lib.results.matrix import load_counts as load_counts
    from pipeline_lib.vectors.queries import WordVectors as WordVectors

_MODULES = {
    "DocumentTermMatrix": "results.matrix",
    "Predictor": "prediction.api",
    "UserError": "errors",
    "WordVectors": "vectors.queries",
    "load_counts": "results.matrix",
    "load_model": "prediction.api",
    "load_vectors": "prediction.word_vectors",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(_MODULES)
