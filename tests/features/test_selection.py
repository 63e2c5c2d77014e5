import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.stats import chi2_contingency, false_discovery_control, pearsonr
from sklearn.metrics import mutual_info_score

from pipeline_lib.features.scores import overall_scores, p_values, telling_classes
from pipeline_lib.features.selection import choose
from pipeline_lib.features.tallies import Tally
from pipeline_lib.settings.features import Select


def tally_of(present, targets):
    both = csr_array(targets.T @ present.astype(float))
    return Tally(both, present.sum(axis=0).astype(float), csr_array(targets))


def sample(classes, documents=90, terms=40):
    """Unequal classes, and terms that some of them lack."""
    random = np.random.default_rng(classes)
    labels = np.minimum(random.geometric(0.4, documents) - 1, classes - 1)
    rates = random.choice([0, 0.1, 0.6], (classes, terms))
    present = random.random((documents, terms)) < rates[labels]
    return present[:, present.any(axis=0)], np.eye(classes)[labels]


def chi_square(term, member):
    return chi2_contingency(np.histogram2d(term, member, 2)[0], correction=False)


REFERENCES = {
    "chi2": lambda term, member: chi_square(term, member).statistic,
    "mi": lambda term, member: mutual_info_score(term, member) / np.log(2),
    "pmi": lambda term, member: np.log2(max(member[term].mean() / member.mean(), 1e-9)),
    "correlation": lambda term, member: abs(pearsonr(term.astype(float), member).statistic),
}


@pytest.mark.parametrize("score", REFERENCES)
@pytest.mark.parametrize("classes", [2, 4])
def test_a_term_scores_by_its_best_class_even_one_that_lacks_it(score, classes):
    present, targets = sample(classes)
    expected = [max(REFERENCES[score](term, member) for member in targets.T) for term in present.T]
    assert overall_scores(tally_of(present, targets), score, False) == pytest.approx(expected)


def test_correlation_with_a_number():
    present, _ = sample(3)
    values = np.random.default_rng(0).normal(5, 2, (len(present), 1))
    expected = [REFERENCES["correlation"](term, values[:, 0]) for term in present.T]
    assert overall_scores(tally_of(present, values), "correlation", True) == pytest.approx(expected)


def kept(tally, **settings):
    select = Select(**settings)
    scores = overall_scores(tally, select.score, False)
    return choose(tally, scores, np.arange(len(scores)), select).tolist()


def test_equal_scores_keep_the_first_terms():
    present = np.array([[1, 1, 1, 1], [0, 0, 1, 0]], bool)
    assert kept(tally_of(present, np.eye(2)), score="df", keep=2) == [0, 2]


def test_per_class_keeps_the_union_of_each_classs_best():
    present, targets = sample(4)
    expected = set()
    for member in targets.T:
        scores = np.round([REFERENCES["chi2"](term, member) for term in present.T], 9)
        expected |= set(np.argsort(-scores, kind="stable")[:3].tolist())
    tally = tally_of(present, targets)
    assert kept(tally, score="chi2", keep=3, per_class=True) == sorted(expected)


@pytest.mark.parametrize("correction", ["none", "bonferroni", "fdr"])
def test_p_values_and_their_corrections(correction):
    present, targets = sample(2)
    p = np.array([chi_square(term, targets[:, 0]).pvalue for term in present.T])
    tally = tally_of(present, targets)
    assert p_values(overall_scores(tally, "chi2", False)) == pytest.approx(p)
    adjusted = {"none": p, "bonferroni": p * len(p), "fdr": false_discovery_control(p)}[correction]
    expected = np.flatnonzero(adjusted <= 0.05).tolist()
    assert 0 < len(expected) < len(p)
    assert kept(tally, score="chi2", keep=None, p_value=0.05, correction=correction) == expected


def test_a_terms_class_is_the_one_that_it_speaks_for():
    present = np.array([[1, 0], [1, 0], [0, 1], [1, 1]], bool)
    tally = tally_of(present, np.eye(2)[[0, 0, 1, 1]])
    assert telling_classes(tally, np.arange(2))[0].tolist() == [0, 1]
