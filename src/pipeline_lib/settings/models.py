"""Settings for the models. Each `method` has its own keys."""

from dataclasses import dataclass
from typing import Literal

from pipeline_lib.settings.base import Block, Positive


@dataclass(frozen=True)
class NaiveBayes(Block):
    """Naive Bayes."""

    method: Literal["multinomial_nb", "bernoulli_nb", "complement_nb"] = "multinomial_nb"
    """The event model."""
    alpha: Positive = 1.0
    """Additive smoothing."""
    priors: Literal["learned", "uniform"] = "learned"
    """Class priors. Complement NB uses them only to label a document that has no features."""


@dataclass(frozen=True)
class Margin(Block):
    """What the linear classifiers share."""

    C: Positive = 1.0
    """The inverse strength of regularization."""
    class_weight: Literal["balanced"] | None = None
    """`balanced` weighs each document by the inverse of its class's size."""


@dataclass(frozen=True)
class Svm(Margin):
    """A linear support vector machine with the squared hinge loss."""

    method: Literal["svm"] = "svm"


@dataclass(frozen=True)
class Nbsvm(Margin):
    """An SVM on features times the Naive Bayes log-count ratio, in rows of unit length."""

    method: Literal["nbsvm"] = "nbsvm"
    alpha: Positive = 1.0
    """Additive smoothing of the log-count ratio."""


@dataclass(frozen=True)
class Logistic(Margin):
    """Logistic regression, each class against the rest."""

    method: Literal["logistic"] = "logistic"
    penalty: Literal["l1", "l2"] = "l2"
    """`l1` sets most weights to zero."""


@dataclass(frozen=True)
class Ridge(Block):
    """Least squares with an L2 penalty."""

    method: Literal["ridge"] = "ridge"
    alpha: Positive = 1.0
    """The strength of the penalty, against the summed squared error."""


@dataclass(frozen=True)
class Lasso(Block):
    """Least squares with an L1 penalty."""

    method: Literal["lasso"] = "lasso"
    alpha: Positive = 0.0001
    """The strength of the penalty, against half the mean squared error."""


@dataclass(frozen=True)
class MultiLabel(Block):
    """How scores become label sets when documents have several labels."""

    tune_thresholds: bool = True
    """Whether to tune thresholds on out-of-fold scores. Without folds they are zero."""
    at_least_one: bool = True
    """Whether a document that passes no threshold gets its best label."""


Model = NaiveBayes | Svm | Nbsvm | Logistic | Ridge | Lasso
