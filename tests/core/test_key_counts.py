import numpy as np
import pytest
from scipy.sparse import random_array

from pipeline_lib.core import key_counts, sums


@pytest.mark.parametrize("in_memory", [0, 3000, 10**9])
def test_counts_are_exact_whether_or_not_they_spill(monkeypatch, tmp_path, in_memory):
    monkeypatch.setattr(key_counts, "KEYS_IN_MEMORY", in_memory)
    monkeypatch.setattr(key_counts, "KEYS_PER_RANGE", 512)
    monkeypatch.setattr(key_counts, "SAMPLE_STEP", 16)
    random = np.random.default_rng(0)
    blocks = [random.integers(-1, 4000, size) for size in (3000, 0, 1, 5000, 2000)]
    blocks = [np.where(block < 0, -1, block << 40) for block in blocks]
    keys, counts = key_counts.count_keys(lambda block: block, blocks, 2, tmp_path)
    everything = np.concatenate(blocks)
    distinct, times = np.unique(everything[everything >= 0], return_counts=True)
    assert keys.tolist() == distinct[times >= 2].tolist()
    assert counts.tolist() == times[times >= 2].tolist()


def test_no_blocks_give_no_keys():
    assert [len(part) for part in key_counts.count_keys(np.asarray, [], 1)] == [0, 0]


@pytest.mark.parametrize("cells", [0, 10**9], ids=["sparse", "dense"])
def test_sums_by_group_equal_the_product(cells):
    blocks = [
        tuple(random_array((20, width), density=0.2, format="csr", rng=seed) for width in (4, 30))
        for seed in range(5)
    ]
    expected = sum(members.T @ rows for members, rows in blocks).toarray()
    assert sums.sum_by_group(blocks, (4, 30), np.float64, cells).toarray() == pytest.approx(
        expected
    )
