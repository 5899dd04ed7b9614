"""scores.csv and findings.csv, for scripts and spreadsheets."""

from pathlib import Path

import pandas as pd
import pyarrow as pa
from pyarrow import csv

from fdp.catalog.grades import PD_COLUMNS
from fdp.reports.listing import REASONS

RUN_COLUMNS = [
    *("firm_id", "name", "fiscal_year", "status", *PD_COLUMNS, "grade", "alert", "change", *REASONS),
    *("note", "warnings", "moved_most", "pd_before", "grade_before", "alert_before"),
    *("override", "model_grade", "model_alert", "sector", "region", "owner", "exposure"),
    *("period_end", "event_date", "imputed"),
]
BACKTEST_COLUMNS = ["as_of", "firm_id", "fiscal_year", *PD_COLUMNS]
FINDING_COLUMNS = ["firm_id", "fiscal_year", "period_end", "severity", "check", "message", "file"]
_DATES = ("as_of", "period_end", "event_date")
_NUMBERS = (*PD_COLUMNS, "pd_before", "exposure")
_FORMULA = r"\s*[=+\-@]|[\t\r]"


def write_csv(table: pd.DataFrame, path: Path) -> None:
    columns = {str(name): _column(str(name), values) for name, values in table.items()}
    with path.open("wb") as file:
        file.write(",".join(columns).encode() + b"\n")
        csv.write_csv(pa.table(columns), file, csv.WriteOptions(include_header=False))


def _column(name: str, values: pd.Series) -> pa.Array:
    if name in _DATES:
        return pa.array(values.astype("datetime64[s]")).cast(pa.date32())
    if name in _NUMBERS:
        return pa.array(values.astype("float64"))
    if name == "fiscal_year":
        return pa.array(values.astype("Int64"))
    text = values.astype("str")
    # An id is a key that scripts join on, so it is never altered.
    if name != "firm_id" and (formula := text.str.match(_FORMULA)).any():
        text = text.mask(formula, "'" + text)
    return pa.array(text.mask(text == ""))
