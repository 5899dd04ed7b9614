"""Analysts' overrides, and the record of mail."""

from datetime import date

from sqlmodel import Session, col, select

from fdp.store.tables import Delivery, DeliveryAttempt, Override


def overrides(session: Session) -> list[Override]:
    return list(session.exec(select(Override).order_by(col(Override.id))))


def overrides_in_force(session: Session, day: date) -> list[Override]:
    latest = {override.firm_id: override for override in overrides(session) if override.starts <= day}
    return [override for override in latest.values() if override.expires and day <= override.expires]


def deliveries(session: Session) -> list[tuple[Delivery, DeliveryAttempt | None]]:
    """Oldest first, each with its last attempt."""
    attempts = {a.delivery_id: a for a in session.exec(select(DeliveryAttempt).order_by(col(DeliveryAttempt.id)))}
    return [(d, attempts.get(d.id)) for d in session.exec(select(Delivery).order_by(col(Delivery.id)))]


def owed(session: Session) -> list[tuple[Delivery, DeliveryAttempt | None]]:
    return [(delivery, last) for delivery, last in deliveries(session) if last is None or last.outcome == "failed"]
