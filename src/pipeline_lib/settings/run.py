"""The settings of one run, and of the config as a whole."""

from dataclasses import dataclass, field
from typing import Any, Literal

from pipeline_lib.settings.base import Block, Count
from pipeline_lib.settings.corpus import Corpus, Split
from pipeline_lib.settings.features import Features, Reduce, Select
from pipeline_lib.settings.models import Lasso, Model, MultiLabel, NaiveBayes, Ridge
from pipeline_lib.settings.text import Phrases, Terms, Tokens
from pipeline_lib.settings.vectors import Svd, Vectors

Metric = Literal[
    "accuracy", "micro_f1", "macro_f1", "macro_precision", "macro_recall",
    "precision_at_1", "precision_at_3", "precision_at_5", "r2", "neg_rmse", "neg_mae",
]  # fmt: skip
REGRESSION_METRICS = ("r2", "neg_rmse", "neg_mae")


@dataclass(frozen=True)
class Settings(Block):
    """The blocks that an experiment or a sweep can change."""

    corpus: Corpus
    task: Literal["classify", "regress", "embed", "collocations"] = "classify"
    """`embed` and `collocations` use every document and ignore `split`."""
    split: Split = field(default_factory=Split)
    metric: Metric | None = None
    """What `cv_score` holds. By default accuracy, micro_f1 (several labels) or r2."""
    tokens: Tokens = field(default_factory=Tokens)
    terms: Terms = field(default_factory=Terms)
    phrases: Phrases = field(default_factory=Phrases)
    features: Features = field(default_factory=Features)
    select: Select = field(default_factory=Select)
    reduce: Reduce | None = None
    model: Model = field(default_factory=NaiveBayes)
    multilabel: MultiLabel = field(default_factory=MultiLabel)
    vectors: Vectors = field(default_factory=Svd)
    publish: Literal["best", "all"] = "best"
    """`all` also publishes every run of a sweep, under `experiments/<name>/runs/`."""

    @property
    def supervised(self) -> bool:
        return self.task in ("classify", "regress")

    def __post_init__(self) -> None:
        if self.supervised:
            self._check_task()
            self._check_model()

    def _check_task(self) -> None:
        regress = self.task == "regress"
        if self.corpus.label is None:
            raise ValueError(
                f"`task: {self.task}` needs labels, but `corpus.label` is null. "
                "Name the label column, or use `task: embed` or `task: collocations`"
            )
        if self.corpus.test and self.split.column is not None:
            raise ValueError("`corpus.test` and `split.column` both name a test set; keep one")
        if regress != isinstance(self.model, Ridge | Lasso):
            raise ValueError(
                f"`model.method: {self.model.method}` does not fit `task: {self.task}`. "
                "ridge and lasso regress; the other methods classify"
            )
        if self.metric and regress != (self.metric in REGRESSION_METRICS):
            raise ValueError(f"`metric: {self.metric}` does not fit `task: {self.task}`")
        if regress and (self.select.score in ("chi2", "mi", "pmi") or self.select.per_class):
            raise ValueError(
                "`task: regress` has no classes to select by. "
                "Use `select.score: correlation` or `df`"
            )

    def _check_model(self) -> None:
        method = self.model.method
        signed = "reduce" if self.reduce else "features.vectors" if self.features.vectors else None
        if signed and (isinstance(self.model, NaiveBayes) or method == "nbsvm"):
            raise ValueError(
                f"`{signed}` gives negative features, which `model.method: {method}` cannot use. "
                "Choose svm or logistic"
            )
        for name, group in self.features.counted.items():
            if method == "bernoulli_nb" and (
                group.weight not in ("auto", "binary") or group.scale != 1
            ):
                raise ValueError(
                    "`bernoulli_nb` only sees whether a term is present: "
                    f"`features.{name}` needs `weight: binary` and `scale: 1`"
                )


@dataclass(frozen=True)
class Report(Block):
    """The page `results/report.html`. `report: false` turns it off."""

    text: bool = True
    """Whether the page may quote documents. Turn it off for a confidential corpus."""


@dataclass(frozen=True)
class Project(Block):
    """The keys that stand only at the top level."""

    report: Report | None = field(default_factory=Report)
    max_runs: Count = 2000
    """The most runs that one sweep may have."""


@dataclass(frozen=True)
class Run:
    """One point of an experiment's sweep."""

    experiment: str
    name: str
    swept: dict[str, Any]
    """The sweep's values for this run, as the user wrote them."""
    settings: Settings


@dataclass(frozen=True)
class Config:
    project: Project
    runs: tuple[Run, ...]
    bare: bool
    """Whether the config names neither experiments nor a model."""
