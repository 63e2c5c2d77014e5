import pytest

from pipeline_lib.errors import UserError
from pipeline_lib.plan.project import load_config, make_plan
from pipeline_lib.settings.loading import tidy


@pytest.fixture
def plan(tmp_path):
    """The jobs of a config, by stage."""
    (tmp_path / "corpus.csv").write_text("text,label\na,b\n")

    def make(**raw):
        config = load_config([], tidy({"corpus": "corpus.csv"} | raw, [tmp_path]))
        jobs = make_plan(config, tmp_path / "results", tmp_path / "workflow").jobs.values()
        return {job.stage: job for job in jobs}

    return make


@pytest.mark.parametrize(
    ("phrases", "expected"),
    [
        ({}, ("llr", 10.83, None)),
        ({"score": "t"}, ("t", 2.576, None)),
        ({"score": "pmi", "top": 9}, ("pmi", 0, 9)),
        ({"score": "chi2", "top": 9, "threshold": 50}, ("chi2", 50, 9)),
    ],
)
def test_default_thresholds(plan, phrases, expected):
    (how,) = plan(task="collocations", phrases=phrases)["collocations"].settings["acceptances"]
    assert (how.score, how.threshold, how.top) == expected


@pytest.mark.parametrize(
    ("block", "key", "stage"),
    [
        ("terms", "stopwords", "terms"),
        ("terms", "thesaurus", "terms"),
        ("phrases", "stopwords", "candidates"),
    ],
)
def test_a_list_enters_the_key_by_its_words(plan, tmp_path, block, key, stage):
    keys = []
    for name, text in [("one", "a b"), ("two", "a b"), ("one", "a c")]:
        (tmp_path / name).write_text(text)
        keys.append(plan(task="collocations", **{block: {key: name}})[stage].key)
    assert keys[0] == keys[1] != keys[2]


def test_wordnet_enters_the_key_by_its_content(plan, tmp_path):
    (tmp_path / "net").mkdir()
    keys = set()
    for text in ("old", "new"):
        for name in ("index.noun", "data.noun"):
            (tmp_path / "net" / name).write_text(text)
        keys.add(plan(terms={"hypernyms": 1, "wordnet": "net"})["terms"].key)
    assert len(keys) == 2


@pytest.mark.parametrize(
    ("raw", "message"),
    [
        ({"terms": {"pos": ["noun"]}}, "Did you mean `NOUN`"),
        ({"terms": {"pos": []}}, "`pos` is empty"),
        ({"phrases": {"patterns": ["ADJ NUON"]}}, "Did you mean `NOUN`"),
        ({"phrases": {"patterns": ["ADJ", "NOUN"]}}, r"Write two tags, as in `\[ADJ NOUN\]`"),
        ({"phrases": {"patterns": "NOUN ADP NOUN"}}, "max_words: 3"),
    ],
)
def test_bad_tags_are_explained(plan, raw, message):
    with pytest.raises(UserError, match=message):
        plan(**raw)
