"""Files in: whatever a user has, as tables under our column names."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd
import pyarrow as pa
from pyarrow import csv

from fdp.catalog.items import EXTRA, ITEMS
from fdp.errors import InputError
from fdp.facts import Kind, Table
from fdp.sources.options import Reading
from fdp.timeline import fiscal_year_of

__all__ = ["Reading", "files_in", "read", "read_labelled"]

_TEXTS = ("firm_id", "currency", "name", "sector", "region", "event", "measure", "analyst", "owner")
_DATES = ("period_end", "published", "event_date", "issued")


def files_in(paths: Iterable[Path]) -> list[Path]:
    found = [file for path in paths for file in (sorted(path.rglob("*")) if path.is_dir() else [path])]
    return [file for file in found if not file.is_dir() and not file.name.startswith((".", "~$", "README"))]


def read(
    path: Path, kind: Kind | None = None, reading: Reading | None = None, sources: dict[str, dict] | None = None
) -> list[Table]:
    types = dict.fromkeys(_TEXTS, pa.string()) | dict.fromkeys(_DATES, pa.timestamp("s"))
    types |= dict.fromkeys([*ITEMS, "value", "exposure", "unit", "months"], pa.float64())
    options = csv.ConvertOptions(column_types=types, null_values=[""], strings_can_be_null=True)
    try:
        frame = csv.read_csv(path, convert_options=options).to_pandas(self_destruct=True, split_blocks=True)
    except (OSError, pa.ArrowInvalid) as error:
        raise InputError(f"{path}: {error}") from None
    if "measure" in frame:
        kind = "forecasts"
    elif "event_date" in frame or "event_year" in frame:
        kind = "events"
        if "event_year" not in frame:
            frame["event_year"] = frame["event_date"].dt.year
        frame["event"] = frame["event"].str.lower() if "event" in frame else "failure"
        frame["kind"] = frame["event"].where(frame["event"].isin(["exit", "cured", "withdrawn"]), "failure")
    elif "fiscal_year" in frame or "period_end" in frame:
        kind = "statements"
        if "fiscal_year" not in frame:
            frame["fiscal_year"] = fiscal_year_of(frame["period_end"])
        known = (*ITEMS, *_TEXTS, *_DATES, "fiscal_year", "months", "unit")
        frame = frame.rename(columns={name: EXTRA + name for name in frame if name not in known})
        if "unit" in frame:
            for item in frame.columns.intersection([name for name in ITEMS if ITEMS[name].money]):
                frame[item] *= frame["unit"].fillna(1)
    else:
        kind = "portfolio"
    frame["row"] = frame.index + 2
    return [Table(path, kind, frame)]


def read_labelled(path: Path, label: str, reading: Reading | None = None) -> tuple[pd.DataFrame, pd.Series]:
    if path.suffix == ".arff":
        from scipy.io import arff

        frame = pd.DataFrame(arff.loadarff(path)[0])
    else:
        frame = pd.read_csv(path)
    return frame.drop(columns=label).select_dtypes("number"), frame[label].astype(int)
