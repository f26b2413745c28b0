"""Tables for spreadsheets."""

import csv
import re

import pandas as pd

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")
_NUMBER = re.compile(r"-\d+(\.\d+)?")


def _as_text(cell: object) -> object:
    is_risky = isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell)
    return f"'{cell}" if is_risky else cell


def safe_csv(table: pd.DataFrame, decimals: int = 6) -> str:
    """The table as CSV that Excel opens as UTF-8, with an apostrophe before any text that looks like a formula."""
    table = table.astype(dict.fromkeys(table.select_dtypes("float32"), float)).round(decimals)
    return "\ufeff" + table.map(_as_text).to_csv(index=False, quoting=csv.QUOTE_NONNUMERIC)
