"""Which runs there were. Nothing here loads a frame, so small commands stay quick."""

from datetime import date, datetime

from sqlmodel import Session, col, func, select

from fdp.store.tables import FailedJob, Load, RunRecord


def runs(session: Session) -> list[RunRecord]:
    return list(session.exec(select(RunRecord).order_by(col(RunRecord.as_of), col(RunRecord.id))))


def latest_run(
    session: Session, up_to: date = date.max, command: str | None = None, distress: str | None = None
) -> RunRecord | None:
    query = select(RunRecord).where(RunRecord.as_of <= up_to)
    if command:
        query = query.where(RunRecord.command == command)
    if distress:
        query = query.where(RunRecord.distress == distress)
    return session.exec(query.order_by(col(RunRecord.as_of).desc(), col(RunRecord.id).desc()).limit(1)).first()


def loads(session: Session) -> list[Load]:
    return list(session.exec(select(Load).order_by(col(Load.id))))


def note_failure(session: Session, job: FailedJob) -> None:
    if not session.exec(select(FailedJob).where(FailedJob.flow_run == job.flow_run)).first():
        session.add(job)


def yearly_run_owed(session: Session) -> FailedJob | None:
    """The last scheduled yearly run, if it failed and no yearly run has been published since."""
    failed = session.exec(
        select(FailedJob).where(FailedJob.command == "run").order_by(col(FailedJob.id).desc())
    ).first()
    if failed is None:
        return None
    return None if yearly_run_since(session, failed.created_at) else failed


def yearly_run_since(session: Session, moment: datetime) -> bool:
    since = select(RunRecord.id).where(RunRecord.command == "run", RunRecord.created_at > moment)
    return session.exec(since).first() is not None


def last_load(session: Session) -> int:
    return session.exec(select(func.max(Load.id))).one() or 0


def last_load_judged(session: Session) -> int:
    """By a published list, or by a job that found too few statements for one."""
    columns = (RunRecord.last_load, FailedJob.refused_load)
    return max(session.exec(select(func.max(column))).one() or 0 for column in columns)
