"""Rows that are no data: empty ones, repeated headers, totals and footnotes."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from fdp.facts import Kind
from fdp.sources.cells import Column, matches
from fdp.sources.report import Report
from fdp.sources.vocabulary import NUMBERS, TIMES

TOTAL = r"^((grand |sub-? ?)?totals?|totale|sum|summe|gesamt|average|mean|median|合计|总计):?$"
_TOTAL_OF = r"^(grand |sub-? ?)?totals?\b|\b(sub)?total$"
_FOOTNOTE = (
    r"^(\*+ |# |©|†|```|\(\d\) |(data )?(sources?|notes?)\b.*:|(generated|exported|printed|downloaded|created)\b.*\d"
    r"|(all )?(amounts|figures|values) (are )?in |end of (report|file)|page \d|\(?\d+ rows)"
)


def data_rows(
    columns: Sequence[Column], fields: Mapping[str, Column], kind: Kind, widths: np.ndarray | None, report: Report
) -> tuple[np.ndarray, list[str]]:
    """Which rows are data, and the texts of the footnotes. Only rows with something odd are looked at closely."""
    first, firm = columns[0], fields.get("firm_id", columns[0])
    times = [column for field, column in fields.items() if field in TIMES]
    undated = np.logical_and.reduce([~_where(column, r"\d") for column in times]) if times else True
    keep = np.ones(len(first.rows), bool)
    split_note = widths is not None and (widths < len(columns)) & _where(first, _FOOTNOTE)
    suspects = np.flatnonzero(keep & (undated | split_note))
    filled = np.array([column.take(suspects).filled() for column in columns]).reshape(len(columns), -1)
    count, leading, ids = filled.sum(axis=0), first.take(suspects), firm.take(suspects)
    named = ids.filled()

    def any_of(chosen: Sequence[Column]) -> np.ndarray:
        return filled[[any(column is each for each in chosen) for column in columns]].any(axis=0)

    empty = count == 0
    repeated = (
        np.logical_and.reduce(
            [c.take(suspects).text().to_numpy() == c.title for c in (firm, *times[:1], columns[-1]) if c.title]
        )
        & named
    )
    alone = (count == 1) & filled[0]
    footnote = leading.matches(_FOOTNOTE) & (count <= 3)
    described = any_of([c for f, c in fields.items() if f in ("name", "sector", "region", "owner", "event")])
    labelled = [column.take(suspects) for column in (first, firm, fields.get("name", firm))]
    total = np.logical_or.reduce([column.matches(f"{TOTAL}|{_TOTAL_OF}" if times else TOTAL) for column in labelled])
    if kind in ("statements", "forecasts"):
        footnote |= alone
        texts_only = [c for f, c in fields.items() if f not in NUMBERS and f not in TIMES]
        footnote |= ~named & ~empty & ~any_of([c for c in columns if not any(c is each for each in texts_only)])
    prose = alone & leading.matches(" ")
    unlabelled = ~named & ~described & ~empty
    furniture = empty | footnote | total | unlabelled | prose
    below = suspects > np.setdiff1d(np.arange(len(keep)), suspects[furniture], assume_unique=True).max(initial=-1)
    after_gap = np.maximum.accumulate(empty & below)
    footnote |= prose & below & (after_gap | bool(times))
    # Without a date to miss, only its place and its bareness tell a total from the firm Total.
    total &= bool(times) | (below & ~(named & described))
    total = (total | (unlabelled & below)) & ~footnote

    report.left_out(ids.rows[total], "as totals", first.sheet)
    report.left_out(ids.rows[footnote], "as notes or without figures", first.sheet)
    keep[suspects[empty | repeated | footnote | total]] = False
    if widths is not None:
        check_widths(first, np.where(keep, widths, -1), columns, kind, report)
    return keep, leading.take(np.flatnonzero(footnote)[-20:]).text().to_pylist()


def check_widths(first: Column, widths: np.ndarray, columns: Sequence[Column], kind: Kind, report: Report) -> None:
    """A row of amounts that is short of fields may have been cut off in the middle of a number. -1 is no row."""
    named = max((index + 1 for index, column in enumerate(columns) if column.title), default=0)
    unnamed = np.logical_or.reduce([np.zeros(len(widths), bool), *(c.filled() for c in columns[named:])])
    long = (widths > len(columns)) | ((widths > named) & unnamed)
    short = (widths > 0) & (widths < named) & (kind in ("statements", "forecasts"))
    for position in report.first(long | short):
        advice = "Put quotes around a value that holds the separator." if long[position] else "Is the row cut off?"
        text = f"the row has {widths[position]} fields, and the header has {named}. {advice}"
        report.problem(text, first.sheet, first.rows[position])


def _where(column: Column, pattern: str) -> np.ndarray:
    codes, texts = column.distinct()
    return matches(texts, pattern)[codes]


def sums_of_others(frame: pd.DataFrame, amount: str) -> np.ndarray:
    """Rows called Total whose amount is that of the other rows of their year together."""
    called = frame["firm_id"].str.match(TOTAL, case=False).to_numpy()
    if not called.any():
        return called
    year = frame.get("fiscal_year", pd.Series(0, frame.index))
    others = frame[amount].mask(called).groupby(year).transform("sum")
    return called & np.isclose(frame[amount], others, rtol=1e-3)
