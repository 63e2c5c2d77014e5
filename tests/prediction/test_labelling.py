from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from harness import EXAMPLE
from pipeline_lib.prediction import labelling
from pipeline_lib.prediction.model import Model


@pytest.mark.parametrize(("limit", "value"), [("BLOCK_BYTES", 2000), ("MOST_ROWS", 10)])
def test_the_size_of_blocks_changes_nothing(monkeypatch, limit, value):
    model = Model.load(Path(__file__).parent / "format_1/nbsvm")
    documents = pl.read_csv(EXAMPLE).select("text").with_row_index("id").head(40)
    (whole,) = labelling.label_documents(model, [documents], 3)
    monkeypatch.setattr(labelling, limit, value)
    blocks = list(labelling.label_documents(model, [documents[:3], documents[3:]], 3))
    assert len(blocks) > 3
    assert_frame_equal(pl.concat(blocks), whole, check_exact=True)
