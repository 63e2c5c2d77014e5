"""Values from Manning, Raghavan and Schütze, ch. 13, and SciPy as an independent reference."""

import numpy as np
import pytest
from scipy.stats import chi2_contingency
from sklearn.metrics import mutual_info_score

from pipeline_lib.core import contingency as c


def margins(a, b, c, d):
    return float(a), float(a + b), float(a + c), float(a + b + c + d)


def test_the_textbook_table():
    table = margins(49, 27652, 141, 774106)
    assert c.chi_square(*table) == pytest.approx(284.286318, abs=1e-6)
    assert c.mutual_information(*table) == pytest.approx(0.000110535586, abs=1e-12)
    assert c.pointwise_mutual_information(*table) == pytest.approx(2.900353, abs=1e-6)


def test_chi_square_and_mi_rank_a_rare_term_in_opposite_order():
    tables = margins(51, 1835, 102, 98012), margins(10, 23, 143, 99824)
    assert [c.chi_square(*t) for t in tables] == pytest.approx([818.94, 1964.29], abs=0.005)
    information = [c.mutual_information(*t) for t in tables]
    assert information == pytest.approx([0.0015537, 0.0006485], abs=5e-8)


def test_a_term_in_both_documents_of_one_class():
    assert c.chi_square(*margins(2, 0, 0, 2)) == pytest.approx(4)


@pytest.mark.parametrize("cells", [(2, 2, 0, 0), (0, 0, 2, 2), (3, 0, 0, 0), (0, 2, 2, 0)])
def test_tables_with_empty_cells_score_finitely(cells):
    for score in (
        c.chi_square,
        c.mutual_information,
        c.pointwise_mutual_information,
        c.log_likelihood_ratio,
        c.t_score,
    ):
        assert np.isfinite(score(*margins(*cells)))


def test_random_tables_agree_with_scipy_and_scikit_learn():
    for cells in np.random.default_rng(0).integers(1, 10 ** np.array([2, 4, 3, 8]), (50, 4)):
        square, table = cells.reshape(2, 2), margins(*cells)
        pearson = chi2_contingency(square, correction=False).statistic
        bits = mutual_info_score(None, None, contingency=square) / np.log(2)
        assert c.chi_square(*table) == pytest.approx(pearson)
        assert c.mutual_information(*table) == pytest.approx(bits, rel=1e-5)
