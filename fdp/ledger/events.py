"""Events are never deleted: a wrong one is withdrawn by a later row that repeats it with the kind `withdrawn`."""

import pandas as pd

from fdp.errors import InputError
from fdp.ledger.frames import stack
from fdp.timeline import event_day, year_end

WITHDRAWN = "withdrawn"
_IDENTITY = ["firm_id", "event_year", "event_date", "event"]


def standing_events(rows: pd.DataFrame, loaded_on: pd.Series) -> pd.DataFrame:
    """With their `date`. An event with a day stands in for the same one given only by its year."""
    events = _not_withdrawn(rows)
    same = [events["firm_id"], events["event_year"], events["kind"]]
    events = events[events["event_date"].notna() | (events["event_date"].groupby(same).transform("count") == 0)]
    loaded = loaded_on.reindex(events["load_id"]).set_axis(events.index).astype("datetime64[s]")
    return events.assign(date=event_day(events["event_date"], events["event_year"], loaded))


def post_events(
    stored: pd.DataFrame, incoming: pd.DataFrame, files: pd.Series, correct: bool
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The new rows, and the outcome of each incoming one. A correction replaces the firm's nearest other event."""
    withdraws = incoming["kind"] == WITHDRAWN
    if withdraws.any() and not correct:
        first = incoming[withdraws].iloc[0]
        raise InputError(f"{files[first['load_id']]}, row {first['row']}, column event: withdrawing needs --correct.")
    stored = _not_withdrawn(stored)
    repeated = stack("events", [stored, incoming]).duplicated(_IDENTITY).to_numpy()[len(stored) :]
    confirmed = stack("events", [incoming, stored]).duplicated(_IDENTITY).to_numpy()[len(incoming) :]
    new = incoming[~repeated]
    pairs = _nearest(new if correct else new[:0], stored[~confirmed])
    taken_back = stored.loc[pairs["wrong"]].assign(
        kind=WITHDRAWN, **new.loc[pairs["mend"], ["load_id", "row"]].to_dict("list")
    )
    outcome = pd.Series("new", incoming.index).mask(repeated | withdraws, "unchanged")
    outcome[pairs["mend"]] = "corrected"
    added = stack("events", [taken_back.astype(new.dtypes.drop("firm_id")), new[new["kind"] != WITHDRAWN]])
    return added, incoming[["load_id"]].assign(outcome=outcome)


def _not_withdrawn(rows: pd.DataFrame) -> pd.DataFrame:
    latest = rows.drop_duplicates(_IDENTITY, keep="last")
    return latest[latest["kind"] != WITHDRAWN]


def _nearest(mends: pd.DataFrame, stored: pd.DataFrame) -> pd.DataFrame:
    def dated(events: pd.DataFrame, label: str) -> pd.DataFrame:
        day = events["event_date"].fillna(year_end(events["event_year"]))
        return pd.DataFrame({label: events.index, "firm": events["firm_id"].astype("str"), "day": day})

    pairs = dated(mends, "mend").merge(dated(stored, "wrong"), on="firm")
    pairs = pairs.assign(distance=(pairs["day_x"] - pairs["day_y"]).abs()).sort_values("distance", kind="stable")
    chosen = [pairs[:0]]
    while len(pairs):
        chosen.append(best := pairs.drop_duplicates("firm"))
        pairs = pairs[~pairs["mend"].isin(best["mend"]) & ~pairs["wrong"].isin(best["wrong"])]
    return pd.concat(chosen)
