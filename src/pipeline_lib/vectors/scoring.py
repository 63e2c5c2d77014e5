"""Scores vectors on word-similarity and analogy tests. Coverage stands beside every score."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from pipeline_lib.core.arrays import Array
from pipeline_lib.core.embedding import Embedding
from pipeline_lib.core.parallel import thread_map
from pipeline_lib.settings.word_tests import AnalogyTest, SimilarityTest
from pipeline_lib.vectors.geometry import ANALOGY_RULES, analogy_cosines, analogy_scores, unit_rows
from pipeline_lib.vectors.lookup import Normalizer, find_rows

QUESTIONS_PER_PIECE = 1024
EXAMPLE_PAIRS = 8
COLUMNS = ("spearman", "accuracy", "accuracy_3cosmul", "coverage")


def score_tests(
    embedding: Embedding,
    tests: Mapping[str, SimilarityTest | AnalogyTest],
    normalize: Normalizer,
    analogy_terms: int | None,
) -> dict[str, Any]:
    """The `tests`, `columns` and `score` of a run's metrics."""
    details = {}
    for name, test in tests.items():
        words = sorted({word for item in test.words for word in item})
        row_of = dict(
            zip(words, find_rows(words, embedding.terms, normalize).tolist(), strict=True)
        )
        rows = np.array([[row_of[word] for word in item] for item in test.words])
        if isinstance(test, SimilarityTest):
            details[name] = _score_similarity(embedding, rows, np.array(test.ratings))
        else:
            details[name] = _score_analogies(embedding, rows, test.sections, analogy_terms)
    columns = {
        f"{name}_{key}": test[key]
        for name, test in details.items()
        for key in COLUMNS
        if key in test
    }
    scores = [test["score"] for test in details.values() if test["score"] is not None]
    # A test that a run cannot answer counts as 0, or a smaller vocabulary could win by it.
    mean = sum(scores) / len(details) if scores else None
    return {"columns": columns, "score": mean, "tests": details}


def spearman(first: Array, second: Array) -> float | None:
    """Rank correlation with ties at their mean rank; None where it is not defined."""
    if min(len(np.unique(first)), len(np.unique(second))) < 2:
        return None
    return float(np.corrcoef(_ranks(first), _ranks(second))[0, 1])


def _ranks(values: Array) -> Array:
    # scipy.stats would take longer to import than all tests take to run.
    _, inverse, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((np.cumsum(counts) - counts / 2)[inverse])


def _coverage(covered: Array) -> dict[str, Any]:
    return {"coverage": float(covered.mean()), "covered": int(covered.sum()), "total": len(covered)}


def _score_similarity(embedding: Embedding, rows: Array, ratings: Array) -> dict[str, Any]:
    covered = rows.min(axis=1) >= 0
    first, second = (unit_rows(embedding.matrix[side]) for side in rows[covered].T)
    score = spearman((first * second).sum(axis=1), ratings[covered])
    return {"kind": "similarity", "score": score, "spearman": score} | _coverage(covered)


def _score_analogies(
    embedding: Embedding, rows: Array, sections: list[str], most: int | None
) -> dict[str, Any]:
    unit = unit_rows(embedding.matrix[:most])
    # Where stems make the answer one of the question's own terms, no rule may give it.
    askable = (rows[:, :3] != rows[:, 3:]).all(axis=1)
    covered = askable & ((rows >= 0) & (rows < len(unit))).all(axis=1)
    asked = np.flatnonzero(covered)
    pieces = [
        asked[at : at + QUESTIONS_PER_PIECE] for at in range(0, len(asked), QUESTIONS_PER_PIECE)
    ]
    right = np.zeros((len(rows), len(ANALOGY_RULES)), bool)
    answers = thread_map(lambda piece: _answer(unit, rows[piece, :3]), pieces)
    for piece, answer in zip(pieces, answers, strict=True):
        right[piece] = answer == rows[piece, 3:]

    def summarize(chosen: Array) -> dict[str, Any]:
        own = right[chosen & covered]
        add, mul = own.mean(axis=0).tolist() if len(own) else (None, None)
        return {"accuracy": add, "accuracy_3cosmul": mul} | _coverage(covered[chosen])

    by_section, names = {}, np.array(sections)
    for name in dict.fromkeys(sections):
        pairs = _example_pairs(embedding, rows[(names == name) & covered])
        by_section[name] = summarize(names == name) | {"pairs": pairs}
    total = summarize(np.ones(len(rows), bool))
    return {"kind": "analogy", "score": total["accuracy"], **total, "sections": by_section}


def _answer(unit: Array, questions: Array) -> Array:
    """Each rule's best term for each question, the question's own terms left out."""
    # Questions share few words, so cosines are taken once per word, not once per question.
    words, places = np.unique(questions, return_inverse=True)
    cosines = unit[words] @ unit.T
    answers = np.empty((len(questions), len(ANALOGY_RULES)), np.int64)
    for column, rule in enumerate(ANALOGY_RULES):
        table = analogy_cosines(cosines, rule)
        for number, (a, b, c) in enumerate(places.tolist()):
            scores = analogy_scores(table[a], table[b], table[c], rule)
            scores[questions[number]] = -np.inf
            answers[number, column] = scores.argmax()
    return answers


def _example_pairs(embedding: Embedding, rows: Array) -> list[list[str]]:
    """A section's most frequent pairs of terms."""
    pairs = np.unique(rows.reshape(-1, 2), axis=0)
    pairs = pairs[np.argsort(pairs.max(axis=1), kind="stable")[:EXAMPLE_PAIRS]]
    return [embedding.terms.take(pair).to_pylist() for pair in pairs]
