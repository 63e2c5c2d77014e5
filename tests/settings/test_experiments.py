import pytest

from pipeline_lib.errors import UserError
from pipeline_lib.settings.experiments import resolve_config
from pipeline_lib.settings.loading import load_file, load_overrides


@pytest.fixture
def runs(tmp_path):
    def resolve(text):
        path = tmp_path / "config.yaml"
        path.write_text(text if "corpus" in text else f"corpus: x.csv\n{text}")
        return resolve_config(load_file(path)).runs

    return resolve


def test_without_experiments_the_blocks_are_one_named_default(runs, tmp_path):
    (run,) = runs("")
    assert run.experiment == "default"
    assert run.settings.corpus.path == (str(tmp_path / "x.csv"),)
    assert (run.settings.model.method, run.settings.split.folds) == ("multinomial_nb", 5)


def test_yaml_traps(runs):
    (run,) = runs("""
corpus: {path: x.csv, language: no, label: 010, text: 2}
model: {alpha: 1e-3}
terms: {stopwords: [on, off, 1]}
tokens: {lowercase: no}
""")
    settings = run.settings
    assert (settings.corpus.language, settings.corpus.label) == ("no", "010")
    assert (settings.corpus.text, settings.model.alpha) == ((2,), 0.001)
    assert (settings.terms.stopwords, settings.tokens.lowercase) == (("on", "off", "1"), False)


def test_values_from_the_command_line_arrive_as_text(tmp_path):
    raw = {"corpus": {"path": "x.csv", "label": "null", "text": "2"}, "task": "embed"}
    (run,) = resolve_config(load_overrides(raw | {"vectors": {"dim": "7"}}, [tmp_path])).runs
    assert (run.settings.corpus.label, run.settings.corpus.text) == (None, (2,))
    assert run.settings.vectors.dim == 7


def test_mappings_merge_and_lists_and_null_replace(runs):
    (run,) = runs("""
terms: {stopwords: [a, b], normalize: stem}
features: {chars: {min_n: 2}}
experiments:
  one: {terms: {stopwords: [c]}, features: {words: null, chars: {max_n: 3}}}
""")
    terms, features = run.settings.terms, run.settings.features
    assert (terms.stopwords, terms.normalize) == (("c",), "stem")
    assert (features.words, features.chars.min_n, features.chars.max_n) == (None, 2, 3)


def test_a_new_method_drops_the_old_ones_keys(runs):
    svm, same, skipgram = (
        run.settings
        for run in runs("""
model: {alpha: 0.5}
vectors: {dim: 7, power: 0.5}
experiments:
  svm: {model: {method: svm}}
  same: {model: {method: multinomial_nb}}
  skipgram: {task: embed, vectors: {method: skipgram}}
""")
    )
    assert (svm.model.method, same.model.alpha, skipgram.vectors.dim) == ("svm", 0.5, 7)


def test_a_sweep_is_a_cross_product_with_whole_blocks_first(runs):
    found = runs("""
sweep:
  model.alpha: [0.1, 2]
  model: [{method: complement_nb, alpha: 9}, {method: nbsvm}]
""")
    assert [(run.settings.model.method, run.settings.model.alpha) for run in found] == [
        ("complement_nb", 0.1), ("nbsvm", 0.1), ("complement_nb", 2), ("nbsvm", 2),
    ]  # fmt: skip


def test_keep_beside_score_none_is_only_a_default(runs):
    found = runs("select: {score: none, keep: 50}\nexperiments: {a: , b: {select: {score: df}}}")
    assert [run.settings.select.score for run in found] == ["none", "df"]


@pytest.mark.parametrize(
    ("text", "message"),
    {
        "selct: {}": "Unknown key `selct`. Did you mean `select`?",
        "features: {words: {mindf: 2}}": "`features.words.mindf`. Did you mean `min_df`?",
        "model: {method: svm, alpha: 1}": "Unknown key `model.alpha` for method svm",
        "model: {method: multinomial}": "Did you mean `multinomial_nb`?",
        "model: svm": "`model` must hold keys and values",
        "model: {alpha: -1}": "`model.alpha` cannot be -1: it should be greater than 0",
        "model.alpha: 1": "Dotted keys belong in a sweep",
        "features: {words: {min_df: 0.5}}": "`features.words.min_df` cannot be 0.5",
        "features: {words: {max_df: 5}}": "less than or equal to 1",
        "split: {folds: true}": "`split.folds` cannot be true",
        "split: {folds: 1}": "0 (no cross-validation) or at least 2",
        "select: {score: chi}": "Did you mean `chi2`?",
        "select: {keep: 5}": "`select.keep` needs a score",
        "experiments: {a: {sweep: {select.keep: [5]}}}": "In experiment `a`: `select.keep` needs",
        "experiments: {../a: {}}": "cannot name a folder",
        "experiments: {a: {}, A: {}}": "but for case",
        "experiments: {a: {report: false}}": "`report` belongs at the top level",
        "sweep: {model: {alpha: [1, 2]}}": "Write a nested key with dots",
        "max_runs: 2\nsweep: {model.alpha: [1, 2, 3]}": "3 runs, over the limit of 2",
        "split: {}\nsplit: {}": "line 3: the key `split` appears twice",
        "terms: {stopwords: [a, true]}": "in quotes",
        "reduce: {dim: 5}": "negative features",
        "task: regress\nmodel: {method: svm}": "does not fit `task: regress`",
        "corpus: {text: body}": "`corpus.path` is missing",
    }.items(),
)
def test_a_mistake_is_named_with_its_mend(runs, text, message):
    with pytest.raises(UserError) as error:
        runs(text)
    assert message in str(error.value)
    assert "\n" not in str(error.value)
