"""Labels a CSV file's texts with a saved scikit-learn pipeline, a large file on two processes."""

import multiprocessing
import sys

import joblib
import numpy as np
import polars as pl

pipeline = joblib.load(sys.argv[1])
texts = pl.read_csv(sys.argv[2], columns=["text"])["text"].fill_null("").to_list()
STEP = 5000


def score(start):
    method = "predict_proba" if hasattr(pipeline, "predict_proba") else "decision_function"
    scores = getattr(pipeline, method)(texts[start : start + STEP])
    return np.stack([-scores, scores], axis=1) if scores.ndim == 1 else scores


if len(texts) > STEP:
    with multiprocessing.get_context("fork").Pool(2) as pool:
        scores = np.concatenate(pool.map(score, range(0, len(texts), STEP), chunksize=1))
else:
    scores = score(0)
predicted = pipeline.classes_[scores.argmax(axis=1)].tolist()
table = pl.DataFrame({"predicted": predicted, "confidence": scores.max(axis=1)})
table.with_row_index("id").write_csv(sys.argv[3])
