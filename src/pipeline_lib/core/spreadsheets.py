"""Keeps users' text from running as a formula in a CSV file that a person opens."""

import polars as pl

FORMULA = r"^\s*[=+\-@]|^[\t\r]"
NUMBER = r"^[+-]?\d+(\.\d+)?$"


def safe_for_spreadsheets(table: pl.DataFrame) -> pl.DataFrame:
    """Puts an apostrophe before each text that would start a formula. Labels like -1 stay."""
    text = pl.col(pl.String)
    risky = text.str.contains(FORMULA) & ~text.str.contains(NUMBER)
    return table.with_columns(pl.when(risky).then("'" + text).otherwise(text).name.keep())
