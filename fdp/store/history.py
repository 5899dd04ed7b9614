"""Which runs there were. Nothing here loads a frame, so small commands stay quick."""

from datetime import date

from sqlmodel import Session, col, select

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
    since = select(RunRecord.id).where(RunRecord.command == "run", RunRecord.created_at > failed.created_at)
    return None if session.exec(since).first() else failed
