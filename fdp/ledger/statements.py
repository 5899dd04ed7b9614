"""What incoming statements add to the stored versions."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from fdp.ledger.frames import amounts, rows_of, shaped, stack
from fdp.ledger.periods import assign_periods, period_key
from fdp.ledger.vintages import COMPLETES, CORRECTS, DESCRIPTION, FILED, REDATES, vintages
from fdp.panel.history import day_number, firm_day
from fdp.timeline import Calendar


def post_statements(
    stored: pd.DataFrame, incoming: pd.DataFrame, loaded_on: pd.Series, calendar: Calendar, correct: bool
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The new versions, and the `load_id`, `firm_id`, `fiscal_year` and `outcome` of each incoming row."""
    firms = incoming["firm_id"].cat.categories
    incoming = incoming.assign(period=assign_periods(stored, incoming))
    stored = _with_firms(rows_of(stored, stored["firm_id"].isin(firms)), firms)
    key = period_key(incoming)
    repeated = pd.Series(key).duplicated(keep=False).to_numpy()
    # Rows of one period take turns, oldest first, so that each is held against those before it.
    queue = incoming.loc[repeated, ["load_id", "published"]].assign(key=key[repeated])
    queue = queue.sort_values(["load_id", "published"], na_position="first", kind="stable")
    turn, first_in_file = np.zeros(len(key), "int64"), np.ones(len(key), bool)
    turn[queue.index], first_in_file[queue.index] = (
        queue.groupby("key").cumcount(),
        ~queue.duplicated(["key", "load_id"]),
    )

    added, outcomes = shaped("statements"), []
    for number in range(turn.max(initial=-1) + 1):
        rows, keys = rows_of(incoming, turn == number), key[turn == number]
        earlier = stack("statements", (part[np.isin(period_key(part), keys)] for part in (stored, added)))
        state = vintages(_with_firms(earlier, firms), loaded_on, calendar)
        seen = np.isin(keys, period_key(state))
        new = rows_of(rows, ~seen)
        outcome = np.zeros(len(rows), "int8")
        versions = [_entered(new, FILED)]
        if seen.any():
            again = _Comparison(rows[seen], state, loaded_on, correct & first_in_file[turn == number][seen])
            outcome[seen] = again.outcome
            versions += again.versions()
        added = _with_firms(stack("statements", [added, *versions]), firms)
        outcomes.append(rows[["load_id", "firm_id", "fiscal_year"]].assign(outcome=_words(outcome)))
    return added, pd.concat(outcomes)


def _words(codes: np.ndarray) -> pd.Categorical:
    return pd.Categorical.from_codes(codes, ["new", "corrected", "restated", "completed", "unchanged"])


def _with_firms(versions: pd.DataFrame, firms: pd.Index) -> pd.DataFrame:
    return versions.assign(firm_id=versions["firm_id"].cat.set_categories(firms))


def _entered(rows: pd.DataFrame, entry: str) -> pd.DataFrame:
    return rows.assign(entry=pd.Categorical.from_codes(np.zeros(len(rows), "int8"), pd.Index([entry], dtype="str")))


class _Comparison:
    """Rows of periods that are already stored, each against its period as it stood on the row's own day."""

    def __init__(self, rows: pd.DataFrame, state: pd.DataFrame, loaded_on: pd.Series, correct: np.ndarray) -> None:
        self.rows = rows = rows.reset_index(drop=True)
        self.dated, self.correct = rows["published"].notna().to_numpy(), correct
        periods, number = np.unique(period_key(state), return_inverse=True)
        mine = np.searchsorted(periods, period_key(rows))
        first, last = np.searchsorted(number, mine), np.searchsorted(number, mine, side="right") - 1
        day = firm_day(mine, np.where(self.dated, day_number(rows["published"]), 0))
        then = np.searchsorted(firm_day(number, day_number(state["known"])), day, side="right") - 1
        before = state.take(np.where(self.dated & ~correct, np.maximum(then, first), last)).reset_index(drop=True)

        fields = [*DESCRIPTION, *amounts(rows)]
        before = before.reindex(columns=before.columns.union(fields))
        self.lacked = pd.DataFrame({name: rows[name].notna() & before[name].isna() for name in fields})
        differs = pd.DataFrame({name: _differs(rows[name], before[name]) for name in fields})
        self.lacked.loc[differs["currency"]] = False
        self.changed, self.adds = differs.any(axis=1).to_numpy(), self.lacked.any(axis=1).to_numpy()
        self.other_day = self.dated & (rows["published"] != before["known"]).to_numpy()
        self.amended = self.changed | self.adds | (first != last)
        self.restated_on = np.maximum(rows["load_id"].map(loaded_on), before["known"])
        figures = differs.drop(columns=["name", "sector", "region"]).any(axis=1).to_numpy()
        self.outcome = np.select([correct & (self.amended | self.other_day), figures, self.adds], [1, 2, 3], 4)

    def versions(self) -> Iterator[pd.DataFrame]:
        rows, plain = self.rows, ~self.correct
        yield _entered(rows[self.correct & self.amended], CORRECTS)
        yield _entered(rows[self.correct & ~self.amended & self.other_day], REDATES)
        yield _entered(rows[plain & self.dated & (self.changed | self.adds | self.other_day)], FILED)
        completes = plain & ~self.dated & self.adds
        new_items = {name: rows[name][completes].where(lacked[completes]) for name, lacked in self.lacked.items()}
        yield _entered(rows[completes].assign(**new_items), COMPLETES)
        yield _entered(rows.assign(published=self.restated_on)[plain & ~self.dated & self.changed], FILED)


def _differs(now: pd.Series, before: pd.Series) -> pd.Series:
    both = now.notna() & before.notna()
    if now.dtype == "float64":  # the same figure in another unit can differ in its last bit
        return both & ~np.isclose(now, before, rtol=1e-12, atol=0)
    if now.dtype == "category":
        return both & (now != before.cat.set_categories(now.cat.categories))
    return both & (now != before)
