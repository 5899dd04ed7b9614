"""The dossier of a firm that got none in its run, from the facts and the model that the run saw."""

import pandas as pd

from fdp.alerts.dossiers import dossiers
from fdp.alerts.explaining import Explanation
from fdp.alerts.scoring import score
from fdp.jobs.succession import stored_model
from fdp.jobs.training import snapshot_of
from fdp.panel.portfolio import standing
from fdp.results import Dossiers
from fdp.settings import Settings
from fdp.store import results
from fdp.store.database import Database
from fdp.store.facts import read_ledger
from fdp.store.tables import RunRecord


def dossier_of(database: Database, run: RunRecord, firms: pd.DataFrame) -> tuple[Dossiers, str]:
    """And what moved its PD most. `firms` is its one row of the run's list."""
    then = Settings.model_validate(
        {name: run.facts["settings"][name] for name in ("home", "distress", "yearly_date", "filing_lag_months")}
    )
    with database.transaction() as session:
        facts = read_ledger(session, run.last_load).facts(then.calendar)
        published = results.published_pds(session, run.as_of, run.distress, firms["firm_id"])
    snapshot, model = snapshot_of(facts, run.as_of, then), stored_model(database, run.model_version)
    table = standing(snapshot, snapshot.firms.get_indexer(firms["firm_id"]), run.as_of)
    pages, moved_most = dossiers(
        snapshot, Explanation(score(snapshot, table, run.as_of, model), firms, model), published
    )
    return pages, "".join(moved_most)
