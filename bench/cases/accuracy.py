"""The recommended experiments on real corpora: the table in docs/models.md.

Only `corpus` and `split.column` change. The result is the run that cross-validation chose.
"""

import json

import yaml

from bench import ROOT, case

GIVEN = {"split": {"column": "split"}}


def recommended(name, blocks):
    @case(f"Accuracy: {name}", on_request=True)
    def _(bench):
        config = yaml.safe_load((ROOT / "config/config.yaml").read_bytes())
        timing = bench.workflow(config | blocks(bench.corpora))
        best = json.loads((bench.results / "best/metrics.json").read_bytes())
        scores = ("cv_score", "test_score", "test_low", "test_high", "test_macro_f1")
        note = ", ".join(f"{key} {100 * best[key]:.1f}" for key in scores)
        return timing.noting(f"{best['experiment']} run {best['run']}: {note}"), None


def newsgroups(corpora):
    folder = corpora.newsgroups()
    sides = {"path": str(folder / "train"), "test": str(folder / "test")}
    return {"corpus": sides | {"encoding": "latin-1"}}


def as_saved(name, **reading):
    return lambda corpora: {"corpus": {"path": str(corpora.data / "as-saved" / name), **reading}}


recommended("20 Newsgroups", newsgroups)
recommended("IMDB", lambda corpora: GIVEN | {"corpus": str(corpora.imdb())})
recommended(
    "Reuters",
    lambda corpora: GIVEN | {"corpus": {"path": str(corpora.reuters()), "label": "labels"}},
)
recommended("waimai", as_saved("waimai.csv", text="review", language="zh"))
recommended(
    "SMS spam",
    as_saved("SMSSpamCollection", separator="\t", quote=None, header=False, label=1, text=2),
)
recommended("cooking", as_saved("cooking.txt"))
