"""Tests and queries, against gensim and SciPy."""

import numpy as np
import pytest
from gensim.models import KeyedVectors
from scipy.stats import spearmanr

from pipeline_lib.core.arrays import as_strings
from pipeline_lib.core.embedding import Embedding
from pipeline_lib.errors import UserError
from pipeline_lib.prediction.word_vectors import normalizer
from pipeline_lib.settings.word_tests import AnalogyTest, SimilarityTest, read_word_test
from pipeline_lib.vectors.lookup import adopt_terms
from pipeline_lib.vectors.queries import WordVectors
from pipeline_lib.vectors.scoring import score_tests

pytestmark = pytest.mark.filterwarnings("ignore:Call to deprecated `init_sims`")

LOWER, STEM = normalizer({}), normalizer({"normalize": "stem"})
RANDOM = np.random.default_rng(0)
# Each `y` word is its `x` word plus one offset, and enough noise to make some analogies fail.
WORDS = [f"{side}{number}" for number in range(40) for side in "xy"]
MATRIX = np.repeat(RANDOM.normal(size=(40, 12)), 2, axis=0) + RANDOM.normal(0, 0.5, (80, 12))
MATRIX = (MATRIX + np.tile([[0], [0.7]], (40, 12))).astype(np.float32)
EMBEDDING = Embedding(as_strings(WORDS), MATRIX)
GENSIM = KeyedVectors(12)
GENSIM.add_vectors(WORDS, MATRIX)


def score(test, embedding=EMBEDDING, normalize=LOWER, most=None):
    return score_tests(embedding, {"own": test}, normalize, most)["tests"]["own"]


def table(*terms):
    return Embedding(as_strings(terms), MATRIX[: len(terms)])


def test_spearman_equals_scipys_with_ties_and_unknown_words():
    pairs = RANDOM.choice(WORDS, (30, 2), replace=False).tolist()
    ratings = RANDOM.integers(5, size=30).tolist()
    found = score(SimilarityTest([*pairs, ["X1", "nothing"]], [*ratings, 3]))
    expected = spearmanr([GENSIM.similarity(*pair) for pair in pairs], ratings).statistic
    assert found["spearman"] == pytest.approx(expected)
    assert (found["covered"], found["total"]) == (30, 31)


def test_analogies_equal_gensims_by_section_and_rule():
    questions = [[f"X{a}", f"Y{a}", f"X{b}", f"Y{b}"] for a in range(6) for b in range(6, 40)]
    found = score(AnalogyTest(questions, ["first"] * 34 + ["rest"] * 170))
    for key, solve in {
        "accuracy": GENSIM.most_similar,
        "accuracy_3cosmul": GENSIM.most_similar_cosmul,
    }.items():
        lowered = ([word.lower() for word in question] for question in questions)
        right = [solve([b, c], [a], topn=1)[0][0] == d for a, b, c, d in lowered]
        assert 0.1 < found[key] < 0.9
        assert found[key] == pytest.approx(np.mean(right))
        assert found["sections"]["first"][key] == pytest.approx(np.mean(right[:34]))
    assert found["sections"]["first"]["pairs"][0] == ["x0", "y0"]
    assert score(AnalogyTest(questions, ["all"] * 204), most=20)["covered"] == 6 * 4


def test_coverage_stands_beside_accuracy():
    questions = [["x0", "y0", "x1", "y1"]] + [["x0", "y0", "x1", "unknown"]] * 9
    tests = {"some": AnalogyTest(questions, ["a"] * 10), "none": SimilarityTest([["p", "q"]], [1])}
    columns = score_tests(EMBEDDING, tests, LOWER, None)["columns"]
    assert columns["some_coverage"] == 0.1 and columns["some_accuracy"] in (0, 1)
    assert columns["none_coverage"] == 0 and columns["none_spearman"] is None


def test_test_words_are_normalized_like_the_corpus():
    embedding = table("run", "citi", "ice cream", "walk")
    pairs = [["Running", "Cities"], ["ice_creams", "walks"], ["Ice-Cream", "city"]]
    assert score(SimilarityTest(pairs, [1, 2, 3]), embedding, STEM)["coverage"] == 1
    collapsed = AnalogyTest([["run", "running", "walk", "walking"]], ["a"])
    assert score(collapsed, embedding, STEM)["covered"] == 0


def test_pretrained_words_take_the_corpus_terms():
    adopted = adopt_terms(table("Apple", "Paris", "apple", "PARIS"), LOWER)
    assert adopted.terms.to_pylist() == ["apple", "paris"]
    assert np.array_equal(adopted.matrix, MATRIX[[2, 1]])


def test_queries_equal_gensims():
    vectors = WordVectors(EMBEDDING, LOWER)
    for ours, theirs in [
        (vectors.similar("X3"), GENSIM.most_similar("x3")),
        (vectors.analogy("y1", "x1", "x2"), GENSIM.most_similar(["y1", "x2"], ["x1"])),
        (
            vectors.analogy("y1", "x1", "x2", rule="3cosmul"),
            GENSIM.most_similar_cosmul(["y1", "x2"], ["x1"]),
        ),
    ]:
        assert list(dict(ours)) == list(dict(theirs))
        assert dict(ours) == pytest.approx(dict(theirs), abs=1e-5)
    assert vectors.similarity("x1", "y1") == pytest.approx(GENSIM.similarity("x1", "y1"), abs=1e-6)
    assert len(vectors.similar("x3", top=500)) == 79


def test_many_words_at_once_get_gensims_neighbours(monkeypatch):
    monkeypatch.setattr("pipeline_lib.vectors.queries.COSINES_AT_ONCE", 200)
    vectors, words = WordVectors(EMBEDDING, LOWER), ["x1", "y2", "x1", "x5", "y7"]
    for word, ours in zip(words, vectors.similar_each(words, top=4), strict=True):
        assert dict(ours) == pytest.approx(dict(GENSIM.most_similar(word, topn=4)), abs=1e-5)
    assert vectors.similar_each([]) == []
    with pytest.raises(TypeError, match="list of words"):
        vectors.similar_each("x1")


def test_a_word_that_looks_like_a_stem_is_stemmed_all_the_same():
    vectors = WordVectors(table("experiment", "experi", "univers"), STEM, rewritten=True)
    found = [vectors[word] for word in ("experimental", "experiment", "univers")]
    assert np.array_equal(found, MATRIX[:3])


def test_vectors_from_elsewhere_are_found_in_their_own_case_first():
    vectors = WordVectors(table("Apple", "apple", "New York"))
    assert np.array_equal([vectors[word] for word in ("Apple", "apple", "new_york")], MATRIX[:3])
    assert "pear" not in vectors
    with pytest.raises(UserError, match="Nearest spellings: 'New York'"):
        vectors.similar("new yrok")


@pytest.mark.parametrize(
    "text",
    [
        "# Credit\n# Word 1\tWord 2\tHuman (mean)\nold\tnew\t1.5\nking\tqueen\t8\n",
        "\ufeffWord 1,Word 2,Human (mean)\r\nold,new,1.5\r\n\r\nking,queen,8\r\n",
        "word1\tword2\tPOS\tSimLex999\tconc(w1)\nold\tnew\tA\t1.5\t2.7\nking\tqueen\tN\t8\t4.1\n",
        "old new 1.5\nking  queen 8",
        "old\tnew\tV\t1.5\tANTONYMS\nking\tqueen\tV\t8\tNONE\n",
        '"id";"a";"b";"score"\n1;"old";"new";1,5\n2;"king";"queen";8\n;;;\n',
    ],
)
def test_similarity_files_are_read_as_published(tmp_path, text):
    (tmp_path / "test").write_text(text, encoding="utf-8", newline="")
    expected = SimilarityTest([["old", "new"], ["king", "queen"]], [1.5, 8])
    assert read_word_test(str(tmp_path / "test")) == expected


@pytest.mark.parametrize(
    ("text", "sections"),
    [
        (": one\na b c d\n: two more\ne f g h\n", ["one", "two more"]),
        ("a b c d\ne f g h", ["all"] * 2),
    ],
)
def test_analogy_files_need_no_sections(tmp_path, text, sections):
    (tmp_path / "test").write_text(text)
    expected = AnalogyTest([list("abcd"), list("efgh")], sections)
    assert read_word_test(str(tmp_path / "test")) == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"# only\n", "holds no word pairs"), (b"a b 1\nc d\ne f 2\n", "line 2"),
     (b"a b NaN\nc d 1\n", "line 1"), (b"a,b,1\nTotal,,1\n", "line 2"),
     (b": s\na b c\n", "line 2: an analogy"), (b"caf\xe9 b 1\n", "not UTF-8")],
)  # fmt: skip
def test_a_bad_test_file_gets_a_message(tmp_path, content, message):
    (tmp_path / "test").write_bytes(content)
    with pytest.raises(UserError, match=message):
        read_word_test(str(tmp_path / "test"))


def test_the_published_tests_are_read_whole(real_data):
    sizes = {"wordsim353.tsv": 353, "simlex999.txt": 999, "questions-words.txt": 19_544}
    for name, size in sizes.items():
        assert len(read_word_test(str(real_data / "word-tests" / name)).words) == size
