"""What the scheduled jobs decide for themselves, and what happens when one fails."""

from contextlib import suppress
from typing import Literal
from uuid import UUID

from fdp.errors import FdpError
from fdp.jobs import mailing
from fdp.jobs.ingest import unread
from fdp.jobs.intake import Intake
from fdp.jobs.workspace import database_of
from fdp.settings import Settings
from fdp.store import history, models
from fdp.store.database import Database
from fdp.store.tables import FailedJob


def due(database: Database, settings: Settings) -> Literal["run", "score"] | None:
    """Files that a failed job loaded but never scored are still news, unless it was refused for want of files."""
    arrived = unread(database, settings, Intake())
    with database.transaction() as session:
        yearly_owed = history.yearly_run_owed(session) or not models.in_use(session, settings.distress)
        scored_up_to = max((run.last_load for run in history.runs(session)), default=0)
        unscored = any(load.id > scored_up_to for load in history.loads(session))
    if yearly_owed:
        return "run" if arrived else None
    return "score" if arrived or unscored else None


def report_failure(settings: Settings, flow_run: UUID, yearly: bool, message: str) -> None:
    """Safe to repeat, as it is while the operator's mail cannot be sent."""
    with suppress(FdpError), database_of(settings) as database, database.transaction() as session:
        history.note_failure(
            session, FailedJob(flow_run=flow_run.hex, command="run" if yearly else "score", error=message)
        )
    mailing.tell_operator(settings, "the yearly run" if yearly else "the daily check", message, flow_run.hex)
