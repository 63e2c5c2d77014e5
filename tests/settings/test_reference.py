import json
import re

import jsonschema
import pytest
import yaml

from harness import ROOT
from pipeline_lib.errors import UserError
from pipeline_lib.plan.project import load_config
from pipeline_lib.settings.documented import keys_of
from pipeline_lib.settings.reference import reference_files
from pipeline_lib.settings.run import Project, Settings

CONFIG = ROOT / "config"
SCHEMA = jsonschema.Draft202012Validator(json.loads((CONFIG / "schema.json").read_bytes()))


def test_the_reference_and_the_schema_are_in_step_with_the_settings():
    for path, text in reference_files(CONFIG).items():
        assert path.read_text(encoding="utf-8") == text, "run `make reference`"
    SCHEMA.check_schema(SCHEMA.schema)


def test_every_setting_says_what_it_means():
    keys = keys_of(Settings) + keys_of(Project)
    for key in keys:
        keys += [inner for block in key.blocks for inner in keys_of(block)]
    assert [
        key.name for key in keys if not (key.meaning or key.blocks or key.name == "method")
    ] == []


@pytest.mark.parametrize("path", sorted(CONFIG.rglob("*.yaml")), ids=lambda path: path.name)
def test_a_bundled_config_is_valid(path):
    assert load_config([path], {}).runs
    SCHEMA.validate(yaml.safe_load(path.read_bytes()))


def test_the_references_own_example_is_valid(tmp_path):
    text = re.search(r"```yaml\n(.*?)```", (CONFIG / "README.md").read_text("utf-8"), re.DOTALL)[1]
    (tmp_path / "config.yaml").write_text(text)
    assert len(load_config([tmp_path / "config.yaml"], {}).runs) == 10
    SCHEMA.validate(yaml.safe_load(text))


@pytest.mark.parametrize(
    ("text", "valid"),
    [
        ("report: false", True),
        ("features: {chars: true}", True),
        ("terms: {stopwords: [a, the], pos: NOUN}", True),
        ("experiments: {a: null, b: {corpus: {text: [1, title]}}}", True),
        ("sweep: {corpus: [a.csv, [b.csv, c.csv]], model.alpha: [1]}", True),
        ("{model: {method: svm}, experiments: {a: {model: {C: 2}}}}", True),
        ("modle: {}", False),
        ("split: {test: 1}", False),
        ("model: {method: svm, alpha: 1}", False),
        ("sweep: {select.score: [chi3]}", False),
        ("sweep: {model.alpha: 1}", False),
        ("experiments: {a: {report: false}}", False),
    ],
)
def test_the_schema_agrees_with_a_run(tmp_path, text, valid):
    config = {"corpus": "a.csv"} | yaml.safe_load(text)
    (tmp_path / "config.yaml").write_text(yaml.safe_dump(config))
    assert SCHEMA.is_valid(config) == valid
    if valid:
        assert load_config([tmp_path / "config.yaml"], {}).runs
    else:
        with pytest.raises(UserError):
            load_config([tmp_path / "config.yaml"], {})
