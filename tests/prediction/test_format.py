"""A model saved in format 1 must open and predict the same for as long as that format is read.

`format_1/` was trained by `format_1/config.yaml`. Never train it again to make this test pass: a
change that breaks it needs a new format number, and a folder for that format beside this one.
"""

import json
import shutil
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import pipeline_lib
from pipeline_lib.errors import UserError

SAVED = Path(__file__).parent / "format_1"


@pytest.fixture
def copy(tmp_path):
    return Path(shutil.copytree(SAVED / "nbsvm", tmp_path / "model"))


@pytest.mark.parametrize("name", ["naive_bayes", "nbsvm"])
def test_a_saved_model_predicts_as_it_did(name):
    expected = pl.read_csv(SAVED / "expected.csv").filter(model=name)
    got = pipeline_lib.load_model(SAVED / name).predict(expected["text"])
    assert len(got) > 5
    assert_frame_equal(got, expected.select("predicted", "confidence"))


@pytest.mark.parametrize(
    "damage",
    [
        Path.unlink,
        lambda path: path.write_bytes(path.read_bytes()[:-20]),
        lambda path: path.write_bytes(path.read_bytes().replace(b"1", b"0", 3)),
    ],
    ids=["missing", "cut", "altered"],
)
@pytest.mark.parametrize("name", sorted(path.name for path in SAVED.glob("nbsvm/*")))
def test_damage_to_any_file_is_named(copy, name, damage):
    damage(copy / name)
    with pytest.raises(UserError, match=name):
        pipeline_lib.load_model(copy)


def test_a_newer_format_asks_for_an_upgrade(copy):
    (copy / "model.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(UserError, match=r"format 99.*Upgrade"):
        pipeline_lib.load_model(copy)


def test_other_line_ends_do_no_harm(copy):
    path = copy / "model.json"
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert len(pipeline_lib.load_model(copy).classes) == 5


def test_one_text_must_come_in_a_list():
    with pytest.raises(TypeError, match="list"):
        pipeline_lib.load_model(SAVED / "nbsvm").predict("text")
