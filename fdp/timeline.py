"""The rules of time.

The running example is a statement for fiscal 2014 with no dates of its own. It ends on 31 December 2014,
is known from 30 June 2015, which is also the as-of date of `--year 2014`, and is stale from 30 June 2016.
"""

from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

PORTFOLIO_MONTHS = 30  # without a portfolio file, a firm is listed while its latest period is younger than this
ABANDONED_MONTHS = 24  # a store whose every statement is older than this needs --year
FORECAST_MONTHS = 12  # an analyst's forecast counts for this long
SAME_PERIOD_DAYS = 15  # years of 52 or 53 weeks end on a different day each year


def add_months(days: pd.Series, months: int) -> pd.Series:
    return days + pd.DateOffset(months=months)


def year_end(years: pd.Series) -> pd.Series:
    """31 December: where a fiscal year or an event year ends when nothing more is said."""
    next_new_year = (years.to_numpy("int64") + 1 - 1970).astype("datetime64[Y]").astype("datetime64[D]")
    return pd.Series((next_new_year - np.timedelta64(1, "D")).astype("datetime64[s]"), index=years.index)


def fiscal_year_of(period_end: pd.Series) -> pd.Series:
    """A period that ends in January to May belongs to the fiscal year before."""
    return period_end.dt.year - (period_end.dt.month <= 5)


def event_day(event_date: pd.Series, event_year: pd.Series, loaded_on: pd.Series) -> pd.Series:
    """An event with only a year happens on 31 December, or on the day it was loaded if that is earlier."""
    return event_date.fillna(year_end(event_year).clip(upper=loaded_on))


@dataclass(frozen=True)
class Calendar:
    """The yearly date and the filing lag."""

    month: int = 6
    day: int = 30
    lag_months: int = 6

    def yearly_date(self, year: int) -> date:
        return date(year, self.month, self.day)

    def as_of(self, fiscal_year: int | None, today: date) -> date:
        return today if fiscal_year is None else min(today, self.yearly_date(fiscal_year + 1))

    def yearly_dates(self, first: date, last: date) -> list[date]:
        days = map(self.yearly_date, range(first.year, last.year + 1))
        return [day for day in days if first <= day <= last]

    def known_from(self, published: pd.Series, period_end: pd.Series, loaded_on: pd.Series) -> pd.Series:
        """From `published`; else from the period's end plus the lag, or the day of loading if that is earlier."""
        return published.fillna(add_months(period_end, self.lag_months).clip(upper=loaded_on))

    def stale_from(self, period_end: pd.Series) -> pd.Series:
        return add_months(period_end, 12 + self.lag_months)


def a_year_before(day: date) -> date:
    return (pd.Timestamp(day) - pd.DateOffset(years=1)).date()
