"""What the report adds to a run. The peer is the same run without it, as no other tool has one."""

from bench import case
from cases.naive_bayes import EXAMPLE, config


def compare(name, settings, quick=False):
    @case(f"With and without the report, {name}", target=None, quick=quick)
    def _(bench):
        own = settings(bench.corpora)
        return bench.workflow(own | {"report": True}), bench.workflow(own)


compare("the bundled example", lambda _: EXAMPLE, quick=True)
compare("1 GB", lambda corpora: config(corpora.grown(1000)))
