from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline_lib.errors import UserError
from pipeline_lib.settings.vectors import Thinning, Window
from pipeline_lib.vectors import contexts as module
from pipeline_lib.vectors.contexts import Contexts, count_contexts
from pipeline_lib.vectors.stream import Stream


def cells(contexts):
    """Counts by term, side and context. The side is 0 for left, or where there are no sides."""
    terms = contexts.terms.to_pylist()
    found = {}
    for band in contexts.bands:
        rows = np.repeat(np.arange(band.first, band.rows.stop), np.diff(band.offsets))
        for row, column, value in zip(rows, band.columns, band.values, strict=True):
            key = terms[row], int(column // len(terms)), terms[column % len(terms)]
            assert key not in found
            found[key] = float(value)
    return found


def count(source, window, **thinning):
    return count_contexts(Stream.survey(source, Thinning(**{"min_count": 1} | thinning)), window)


@given(
    st.lists(st.lists(st.sampled_from("abcde"), max_size=12), min_size=1, max_size=8).filter(any),
    st.builds(Window, st.integers(1, 4), st.booleans(), st.booleans()),
    st.sampled_from([3, 1000]),
)
def test_counts_equal_a_plain_loop_in_any_batches(source_of, documents, window, batch):
    expected = Counter()
    for words in documents:
        for i, word in enumerate(words):
            for j, other in enumerate(words):
                if 0 < abs(i - j) <= window.reach:
                    weight = 1 - window.distance_weighting * (abs(i - j) - 1) / window.reach
                    expected[word, int(window.sides and j > i), other] += weight
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(module, "BATCH_TOKENS", batch)
        found = count(source_of([" ".join(words) for words in documents], per_block=2), window)
    assert cells(found) == pytest.approx(dict(expected))


def test_a_pair_after_70000_words_is_counted_and_saved(source_of, tmp_path):
    words = " ".join(f"w{number:05}" for number in range(70_000))
    count(source_of([words, "w69998 w69999"]), Window(1)).save(tmp_path)
    found = cells(Contexts.load(tmp_path))
    assert found["w69998", 0, "w69999"] == 2
    assert found["w69996", 0, "w69997"] == 1
    assert len(found) == 2 * 69_999


def test_windows_close_over_removed_words_and_can_keep_to_sentences(source_of):
    source = source_of(["a _ rare b ^c", "a ^b ^c"])
    whole = cells(count(source, Window(1), min_count=2))
    assert whole == {("a", 0, "b"): 2, ("b", 0, "a"): 2, ("b", 0, "c"): 2, ("c", 0, "b"): 2}
    apart = cells(count(source, Window(1), min_count=2, within="sentence"))
    assert apart == {("a", 0, "b"): 1, ("b", 0, "a"): 1}


def test_subsampling_keeps_word2vecs_share_and_draws_anew_each_epoch(source_of):
    stream = Stream.survey(source_of(["the " * 99 + "cat"] * 1000), Thinning(sample=0.01))
    first, second = (np.concatenate([text for text, _ in stream.texts(n)]) for n in (0, 1))
    assert (first == 0).sum() == pytest.approx(99_000 * (99**-0.5 + 1 / 99), rel=0.03)
    assert (first == 1).sum() == 1000
    assert not np.array_equal(first, second)
    assert sum(share for _, share in stream.texts()) == pytest.approx(1)


def test_the_default_min_count_gives_way_but_a_raised_one_does_not(source_of):
    source = source_of(["b a c", "c d"])
    stream = Stream.survey(source, Thinning())
    assert stream.terms.to_pylist() == ["c", "a", "b", "d"]
    assert "lowered from 5 to 1" in stream.notes[0]
    with pytest.raises(UserError, match="4 terms before it, 0 after"):
        Stream.survey(source, Thinning(min_count=50))
