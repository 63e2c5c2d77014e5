import polars as pl
import pytest

from pipeline_lib.errors import UserError
from pipeline_lib.prediction.output import check_output, write_file

BLOCK = pl.DataFrame(
    {"id": ["=a", "b\tc"], "predicted": [["x", "y"], []], "confidence": [1 / 3, 1]}
)
FLAT = BLOCK.with_columns(id=pl.Series(["'=a", "b\tc"]), predicted=pl.Series(["x;y", ""]))


@pytest.mark.parametrize(
    ("name", "read", "expected"),
    [
        ("out.CSV", pl.read_csv, FLAT),
        ("out.tsv", lambda path: pl.read_csv(path, separator="\t"), FLAT),
        ("out.jsonl", pl.read_ndjson, BLOCK),
        ("out.parquet", pl.read_parquet, BLOCK),
    ],
)
def test_blocks_make_one_table(tmp_path, name, read, expected):
    write_file([BLOCK.clear(), BLOCK, BLOCK], tmp_path / name)
    assert read(tmp_path / name).rows() == 2 * expected.rows()


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("in.csv", "also an input"),
        ("link.csv", "also an input"),
        ("model/weights.parquet", "inside the model"),
        ("folder.csv", "not a file"),
        ("out.xlsx", "must end in"),
    ],
)
def test_an_output_that_would_do_harm_is_refused(tmp_path, name, message):
    (tmp_path / "in.csv").touch()
    (tmp_path / "link.csv").symlink_to("in.csv")
    (tmp_path / "folder.csv").mkdir()
    with pytest.raises(UserError, match=message):
        check_output(tmp_path / name, tmp_path / "model", [str(tmp_path / "in.csv")])


def test_a_place_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(UserError, match="Cannot write"):
        write_file([BLOCK], tmp_path / "file/out.csv")
