"""How a corpus is divided among jobs, and what those ask for."""

import random
from pathlib import Path

import pytest
import yaml

from harness import EXAMPLE, ROOT
from pipeline_lib.plan import shards
from pipeline_lib.plan.project import make_plan
from pipeline_lib.plan.resources import cluster_threads, local_threads, memory_mb
from pipeline_lib.settings.experiments import resolve_config


def plan(folder, corpus, **settings):
    config = resolve_config({"corpus": corpus, "report": None} | settings)
    return list(make_plan(config, folder / "results", ROOT / "workflow").jobs.values())


def of(jobs, stage):
    return [job for job in jobs if job.stage == stage]


def test_a_new_file_changes_only_the_shard_that_it_falls_in(tmp_path, monkeypatch):
    monkeypatch.setattr(shards, "SHARD_BYTES", 50_000)
    draw = random.Random(1)

    def add(size):
        path = tmp_path / "corpus" / draw.choice("ab") / f"{draw.random()}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("word " * (size // 5))

    def keys():
        jobs = plan(tmp_path, {"path": [str(tmp_path / "corpus")]})
        return {job.key for job in of(jobs, "documents")}, of(jobs, "tokens")

    for _ in range(200):
        add(draw.randrange(2000))
    before, tokens = keys()
    assert len(before) > 5
    for size in [500] * 20 + [200_000, 500, 500]:
        add(size)
        after, new_tokens = keys()
        assert len(before - after) <= 1
        kept = {job.key for job in tokens if job.parent("documents").name in after}
        assert kept <= {job.key for job in new_tokens}
        before, tokens = after, new_tokens


def test_a_large_file_is_not_read_again_for_a_neighbour():
    assert shards.cut_by_size(["a", "b", "c"], [10, 10**10, 10]) == [0, 1, 2, 3]


def test_a_small_corpus_is_one_shard():
    assert shards.cut_by_size([str(n) for n in range(20_000)], [2000] * 20_000) == [0, 20_000]


def test_a_set_number_of_shards_is_even_and_stays_put_until_it_is_far_off(tmp_path):
    def cut(names):
        return shards.cut_into(names, [1000] * len(names), 4, tmp_path / "edges.json")

    names = [f"{number:03}" for number in range(100)]
    assert cut(names) == [0, 25, 50, 75, 100]
    assert cut([*names[:30], *"abcdefgh", *names[30:]]) == [0, 25, 58, 83, 108]
    assert cut([*names, *map(str, range(1000, 1300))]) == [0, 100, 200, 300, 400]
    (tmp_path / "edges.json").write_text('["0')
    assert cut(names) == [0, 25, 50, 75, 100]
    assert cut(names[:3]) == [0, 1, 2, 3]


@pytest.fixture
def sized(tmp_path, monkeypatch):
    """Plans the example as if it had so many megabytes."""

    def planned(megabytes):
        look_at = lambda _, path: (("", "hash"), int(megabytes * 1e6))  # noqa: E731
        monkeypatch.setattr("pipeline_lib.plan.fingerprints.FileHashes.look_at", look_at)
        experiments = {"nb": {}, "svm": {"model": {"method": "svm"}}}
        return plan(tmp_path, {"path": [str(EXAMPLE)]}, experiments=experiments)

    return planned


def threads(jobs, stage, cores, due=None):
    return [local_threads(job, due or jobs, cores) for job in of(jobs, stage)]


def test_threads_follow_the_size_and_the_siblings(sized):
    tiny, medium, large = sized(0.1), sized(5), sized(1000)
    assert {local_threads(job, tiny, 8) for job in tiny} == {1}
    assert threads(medium, "train", 2) == [1, 2], "only the solver is slow"
    assert threads(large, "counts", 4) == [4] and threads(large, "train", 4) == [4, 4]
    assert threads(large, "tokens", 4) == [1] * 8
    assert threads(large, "tokens", 4, due=of(large, "tokens")[:1])[0] == 4
    assert max(map(cluster_threads, large)) == 8


def test_memory_follows_the_input_but_for_a_shard(sized):
    small, large = sized(1000), sized(10_000)
    for stage, (least, most) in {"tokens": (0.9, 1.1), "counts": (1.5, 4)}.items():
        assert least < memory_mb(of(large, stage)[0], 1) / memory_mb(of(small, stage)[0], 1) < most


def test_every_rule_declares_threads_and_memory():
    rules = "".join(map(Path.read_text, ROOT.glob("workflow/rules/*.smk"))).split("\nrule ")[1:]
    assert len(rules) > 10
    for rule in rules:
        assert "threads:" in rule and "mem_mb=memory_of" in rule, rule


def test_the_slurm_profile_repeats_the_default_one():
    local, slurm = (
        yaml.safe_load((ROOT / "profiles" / name / "profile.yaml").read_bytes())
        for name in ("default", "slurm")
    )
    assert local.items() <= slurm.items()
