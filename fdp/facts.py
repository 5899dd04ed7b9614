"""What was read from a file, and what the store knows. Dates are datetime64[s]; identifiers are text."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import pandas as pd

Kind = Literal["statements", "events", "forecasts", "portfolio"]


@dataclass(frozen=True)
class Table:
    """One kind of input from one file, under our column names, with amounts multiplied out.

    Every frame has `firm_id` and `row`, its row in the file. Columns that the file lacks may be absent.

    statements: `fiscal_year` (always), `period_end`, `published`, `months`, `currency`, `unit` (already applied; kept
        to judge rounding), `name`, `sector`, `region`, the items, `extra:` columns. One row for each firm, period and
        `published`.
    events: `event_year` (always), `event_date`, `event` (the file's word, lower case), `kind` (`failure`, `exit`,
        `cured`, or `withdrawn` to take a wrong event back).
    forecasts: `issued`, `fiscal_year`, `measure`, `value`, `analyst`, `currency`.
    portfolio: `name`, `sector`, `region`, `exposure`, `owner`. One row for each firm.
    """

    path: Path
    kind: Kind
    frame: pd.DataFrame
    notes: list[str] = field(default_factory=list)  # what was read as what, in which unit; what was unused or dropped


@dataclass(frozen=True)
class Facts:
    """Everything stored, with the day from which each part was known. Nothing here is cut to an as-of date yet.

    statements: one row for each vintage, which is a period's whole statement as it stood from `known` until the next
        vintage. Sorted by `firm_id`, `period`, `known`, which together are unique. `period` identifies the period;
        `period_end` is never missing. Also `fiscal_year`, `months`, `currency`, `unit`, `name`, `sector`, `region`
        (always there, perhaps empty), `load_id` (the last file that added to the vintage), and a float column for
        each item and `extra:` column that holds any value. `firm_id` and the other texts are categoricals, and the
        categories of `firm_id` are sorted.
    events: `firm_id`, `date`, `kind` (`failure`, `exit`, `cured`), `event`; without the withdrawn ones.
    forecasts: `firm_id`, `issued`, `fiscal_year`, `measure`, `value`, `analyst`, `currency`, and `known`, which is
        later than `issued` for a restated value.
    portfolio: the latest portfolio file (`firm_id`, `name`, `sector`, `region`, `exposure`, `owner`), if any.
    loads: indexed by `load_id`: `file`, `kind`, `sha256`, `loaded_on`, `rows`.
    """

    statements: pd.DataFrame
    events: pd.DataFrame
    forecasts: pd.DataFrame
    portfolio: pd.DataFrame | None
    loads: pd.DataFrame
