import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.special import log_softmax
from sklearn import naive_bayes as reference

from pipeline_lib.core import linear
from pipeline_lib.models.naive_bayes import ClassSums, fit_naive_bayes, fit_naive_bayes_per_label
from pipeline_lib.settings.models import NaiveBayes

PEERS = {
    "multinomial_nb": reference.MultinomialNB,
    "bernoulli_nb": reference.BernoulliNB,
    "complement_nb": reference.ComplementNB,
}


def counts_for(method):
    counts = np.random.default_rng(0).poisson(0.05, (60, 80)).astype(float)
    return np.sign(counts) if method == "bernoulli_nb" else counts


def sums_of(counts, members):
    return ClassSums(csr_array(members.T @ counts), members.sum(axis=0))


@pytest.mark.parametrize("method", PEERS)
@pytest.mark.parametrize("priors", ["learned", "uniform"])
def test_posteriors_equal_scikit_learns(method, priors, monkeypatch):
    monkeypatch.setattr(linear, "DENSE_CELLS", 0)
    counts, labels = counts_for(method), np.arange(60) % 23 % 16
    model = fit_naive_bayes(sums_of(counts, np.eye(16)[labels]), NaiveBayes(method, 0.3, priors))
    peer = PEERS[method](alpha=0.3, fit_prior=priors == "learned").fit(counts, labels)
    ours = log_softmax(model.scores(csr_array(counts)), axis=1)
    assert ours == pytest.approx(peer.predict_log_proba(counts), abs=1e-5)


@pytest.mark.parametrize("method", PEERS)
def test_each_label_against_the_rest_scores_log_odds(method):
    counts = counts_for(method)
    members = np.random.default_rng(1).random((60, 3)) < 0.3
    data = sums_of(counts, np.column_stack([members, np.ones(60)]))
    scores = fit_naive_bayes_per_label(data, NaiveBayes(method)).scores(csr_array(counts))
    for label in range(3):
        peer = PEERS[method]().fit(counts, members[:, label]).predict_log_proba(counts)
        assert scores[:, label] == pytest.approx(peer[:, 1] - peer[:, 0], abs=1e-5)
