from types import SimpleNamespace

import numpy as np
import pytest

from pipeline_lib.errors import UserError
from pipeline_lib.features.selection import Selection
from pipeline_lib.settings.features import Reduce
from pipeline_lib.settings.models import MultiLabel, NaiveBayes, Svm
from pipeline_lib.settings.recipes import Recipe
from pipeline_lib.training import memory


@pytest.fixture
def room(monkeypatch):
    """How many fits of 100,000 features fit into 1 GB."""
    monkeypatch.setattr(memory, "memory_limit", lambda: 10**9)

    def room(model, df=2, classes=2, kind="single", reduce=None):
        split = SimpleNamespace(facts={"n_train": 50_000}, classes=["a"] * classes, kind=kind)
        selection = Selection(np.arange(100_000), np.full(100_000, df, np.int32))
        recipe = Recipe(0, (), None, reduce, model, MultiLabel())
        return memory.fits_at_once(SimpleNamespace(split=split, dimensions=0), selection, recipe)

    return room


@pytest.mark.parametrize(
    ("size", "message"),
    [
        ({"df": 1000}, r"about 4\.0 GB.*1\.0 GB.*`min_df`"),
        ({"df": 30_000}, "at most 2,147,483,647 values"),
        ({"classes": 2000}, "2,000 classes.*max_weights"),
        ({"reduce": Reduce(dim=2000)}, "`reduce.dim`"),
    ],
)
def test_what_does_not_fit_is_refused_with_the_setting_that_shrinks_it(room, size, message):
    with pytest.raises(UserError, match=message):
        room(Svm(), **size)


def test_fits_that_do_not_fit_side_by_side_take_turns(room):
    assert (room(Svm(), df=100), room(Svm(), df=200)) == (2, 1)


def test_naive_bayes_is_limited_only_with_several_labels(room):
    assert room(NaiveBayes(), df=30_000, classes=2000) > 1000
    with pytest.raises(UserError, match="max_weights"):
        room(NaiveBayes(), classes=2000, kind="multi")


def test_the_limit_is_at_most_the_machines_memory():
    psutil = pytest.importorskip("psutil")
    assert 10**8 < memory.memory_limit() <= psutil.virtual_memory().total
