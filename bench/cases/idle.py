"""A run with nothing to do, beside Snakemake on an empty Snakefile."""

import time

from bench import BIN, CORES, case
from cases.naive_bayes import EXAMPLE, config
from cases.scale import many_files

REPEATS = 5
SWEEP = {
    "select.score": ["df", "chi2"],
    "select.keep": [100 * step for step in range(1, 11)],
    "model.alpha": [step / 10 for step in range(1, 11)],
}


def compare(name, settings, quick=False):
    @case(f"Nothing to do, {name}", target=1 / 1.5, quick=quick)
    def _(bench):
        own = settings(bench.corpora)
        # A file's hash is remembered only once the file is two seconds old.
        time.sleep(2)
        bench.workflow(own)
        (bench.folder / "empty").mkdir(exist_ok=True)
        (bench.folder / "empty/Snakefile").touch()
        empty = [BIN / "snakemake", "-s", "empty/Snakefile", "-d", "empty", "--cores", CORES]
        pairs = [(bench.workflow(own, cold=False), bench.command(*empty)) for _ in range(REPEATS)]
        sides = (sorted(side, key=lambda run: run.seconds) for side in zip(*pairs, strict=True))
        return tuple(side[REPEATS // 2] for side in sides)


compare("1 GB", lambda corpora: config(corpora.grown(1000)))
compare("20,000 files", lambda corpora: config(many_files(corpora, 20_000), split={"folds": 0}))
compare("200 runs", lambda _: EXAMPLE | {"sweep": SWEEP}, quick=True)
