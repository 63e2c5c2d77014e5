from math import log

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import TfidfTransformer

from pipeline_lib.core.counts import Batch
from pipeline_lib.features.weighting import Weighting
from pipeline_lib.settings.recipes import GroupWeight

COUNTS = csr_array(np.array([[3, 1, 0], [0, 0, 0], [1, 0, 2], [4, 0, 0]], np.int32))
LENGTHS = np.array([10, 0, 3, 7])
DF = np.array([3, 1, 1])


def weigh(*groups):
    weighting = Weighting(groups, (DF,) * len(groups), 4, 5.0, None)
    return weighting.apply(Batch((COUNTS,) * len(groups), LENGTHS)).toarray()


@pytest.mark.parametrize(
    ("weight", "expected"),
    {
        "count": 3,
        "binary": 1,
        "tf": 3 / 10,
        "log_tf": log(1 + 3 / 10),
        "log_tf_idf": log(1 + 3 / 10) * log(1 + 4 / 3),
        "bm25": log(1 + 1.5 / 3.5) * 3 * 2.2 / (3 + 1.2 * (0.25 + 0.75 * 10 / 5)),
    }.items(),
)
def test_a_term_seen_3_times_among_10_and_in_3_of_4_documents(weight, expected):
    values = weigh(GroupWeight(weight, 1.0))
    assert values[0, 0] == pytest.approx(expected)
    assert not values[1].any()


def test_tfidf_equals_scikit_learns_sublinear_form():
    expected = TfidfTransformer(sublinear_tf=True).fit_transform(COUNTS).toarray()
    assert weigh(GroupWeight("tfidf", 1.0)) == pytest.approx(expected)


def test_groups_lie_side_by_side_each_with_its_scale():
    both = weigh(GroupWeight("count", 1.0), GroupWeight("tfidf", 0.5))
    assert both[:, :3] == pytest.approx(COUNTS.toarray())
    assert np.linalg.norm(both[:, 3:], axis=1) == pytest.approx([0.5, 0, 0.5, 0.5])
