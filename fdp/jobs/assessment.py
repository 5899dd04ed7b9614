"""The portfolio scored and explained, beside what earlier runs published."""

from datetime import timedelta

import numpy as np
import pandas as pd

from fdp import monitoring
from fdp.alerts import dossiers, evidence
from fdp.alerts.explaining import Explanation
from fdp.alerts.listing import BEFORE_COLUMNS, make_list
from fdp.alerts.scoring import score
from fdp.catalog.predictors import label
from fdp.jobs.training import policy_of
from fdp.modeling.model import Model
from fdp.panel import Panel, Snapshot, panel_of
from fdp.panel.history import Rows
from fdp.panel.portfolio import described, members, standing
from fdp.results import REASONS, STATUSES, Dossiers, Drift
from fdp.settings import Settings
from fdp.store import history, results, review
from fdp.store.database import Database
from fdp.timeline import a_year_before

DRIFT_SAMPLE = 5000
_ALMOST_A_YEAR = timedelta(days=355)


class Portfolio:
    """Who is in it, and how each stands, before any model is asked."""

    def __init__(self, database: Database, snapshot: Snapshot, command: str) -> None:
        self.snapshot = snapshot
        with database.transaction() as session:
            yesterday, made_by = snapshot.as_of - timedelta(days=1), "run" if command == "run" else None
            self.run_before = history.latest_run(session, yesterday, made_by, snapshot.distress)
            self.before = (
                results.frame(session, self.run_before, "firms", columns=BEFORE_COLUMNS) if self.run_before else None
            )
            self.overrides = review.overrides_in_force(session, snapshot.as_of)
        alerted = [] if self.before is None else self.before["firm_id"][self.before["alert"] != ""].tolist()
        self.firms: Rows = members(snapshot, [*alerted, *(override.firm_id for override in self.overrides)])
        self.table = standing(snapshot, self.firms, snapshot.as_of)
        self.counts = {status: int((self.table["status"] == status).sum()) for status in STATUSES}

    @property
    def shortfall(self) -> str | None:
        lacking = self.counts["stale"] + self.counts["held"] + self.counts["no_statement"]
        if lacking <= self.counts["scored"]:
            return None
        return (
            f"The statements of {lacking:,} of {lacking + self.counts['scored']:,} firms are missing, overdue or held."
        )


class Assessment:
    def __init__(self, database: Database, portfolio: Portfolio, model: Model, settings: Settings) -> None:
        self.database, self.portfolio, self.model, self.settings = database, portfolio, model, settings
        self.snapshot = snapshot = portfolio.snapshot
        self.now = score(snapshot, portfolio.table, snapshot.as_of, model)
        before = portfolio.before
        if before is None:
            last_year = a_year_before(snapshot.as_of)
            before = score(snapshot, standing(snapshot, portfolio.firms, last_year), last_year, model).table
        policy = policy_of(settings)
        table = described(snapshot, self.now.table)
        self.firms, self.thresholds = make_list(table, before, policy, portfolio.overrides)

    def explained(self) -> tuple[pd.DataFrame, Dossiers]:
        """`RunResult.firms`, and the dossiers."""
        firms, paged = self.firms, dossiers.chosen(self.firms)
        others = firms.index[(firms["alert"] + firms["model_alert"]) != ""].difference(paged)
        in_depth, in_brief = (Explanation(self.now.take(r), firms.loc[r], self.model) for r in (paged, others))
        with self.database.transaction() as session:
            published = results.published_pds(
                session, self.snapshot.as_of, self.snapshot.distress, in_depth.firms["firm_id"]
            )
        pages, moved_most = dossiers.dossiers(self.snapshot, in_depth, published)
        sentences = pd.concat([in_depth.reasons(), in_brief.reasons()]).assign(moved_most=moved_most)
        sentences = sentences.reindex(firms["firm_id"]).set_axis(firms.index).assign(imputed=self.now.imputed())
        firms = firms.drop(columns=["latest", "row"]).join(sentences.astype("str").fillna(""))
        firms[REASONS[0]] = firms[REASONS[0]].mask(
            (firms[REASONS[0]] == "") & (firms["status"] != "scored"), firms["note"]
        )
        return firms.sort_values(["pd_1y", "firm_id"], ascending=[False, True], ignore_index=True), pages

    def drift(self) -> tuple[Drift, str]:
        """Firms that were `scored` today against those that were a year ago, both under today's model."""
        snapshot, names = self.snapshot, monitoring.watched(self.model.card.importance)
        samples = []
        for day in (snapshot.as_of, a_year_before(snapshot.as_of)):
            accounts = snapshot.at_risk(day)
            if snapshot.facts.portfolio is not None:
                accounts = accounts.take(np.isin(accounts.firm, self.portfolio.firms))
            accounts = accounts.take(np.sort(np.argsort(snapshot.draw(accounts.firm, 1))[:DRIFT_SAMPLE]))
            panel = panel_of(accounts, [*self.model.predictors, *names])
            samples.append(panel.features[names].assign(pd_1y=self.model.predict(panel)["pd_1y"]))
        return monitoring.check(samples[0], samples[1], self.model.profile, self.settings.simulated)

    def imputation(self, training: Panel | None) -> pd.DataFrame:
        preparation = self.model.main.terms.preparation
        portfolio = preparation.filled(self.now.panel)
        counts = {
            "training_rows": preparation.filled(training) if training else portfolio[:0],
            "portfolio_rows": portfolio,
        }
        table = pd.DataFrame(counts).fillna(0).astype("int64").reset_index()
        return table.assign(label=table["predictor"].map(label)).astype(
            dict.fromkeys(("predictor", "level", "label"), "str")
        )

    def track_record(self, method: str) -> tuple[pd.DataFrame, str]:
        """And where it comes from, in words."""
        with self.database.transaction() as session:
            backtest = results.latest_backtest(session, method)
        if (
            backtest is not None
            and len(rows := evidence.track_record(self.snapshot, backtest))
            and rows["failed"].any()
        ):
            return rows, f"the backtest from {rows['as_of'].min().date()} to {rows['as_of'].max().date()}"
        if self.model.card.kind == "reference":
            return self.model.held_out, "the reference model's own test on US listed firms, not on yours"
        return self.model.held_out, "firms held out of training (run `fdp backtest` for a test over time)"

    def last_year(self) -> pd.DataFrame:
        with self.database.transaction() as session:
            run = history.latest_run(session, self.snapshot.as_of - _ALMOST_A_YEAR, "run", self.snapshot.distress)
            if run is None:
                return pd.DataFrame({"firm_id": "", "pd_1y": 0.0, "failed": 0.0, "altman": 0.0, "pd_now": 0.0}, [0])[:0]
            listed = results.frame(session, run, "firms", columns=["firm_id", "status", "pd_1y"])
        return evidence.last_year(self.snapshot, run.as_of, listed, self.firms)
