"""The home and its database, open for a job."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from typing import TYPE_CHECKING

from fdp.settings import Settings

if TYPE_CHECKING:
    from fdp.facts import Facts
    from fdp.store.database import Database


def today() -> date:
    return date.today()


def prepare_home(settings: Settings) -> None:
    settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    settings.inbox.mkdir(exist_ok=True)


@contextmanager
def database_of(settings: Settings) -> Iterator["Database"]:
    from fdp.store.database import open_database

    prepare_home(settings)
    url = settings.database_url.get_secret_value() if settings.database_url else None
    with open_database(url, settings.home) as database:
        yield database


def stored_facts(settings: Settings, last_load: int | None = None) -> "Facts":
    from fdp.store.facts import read_ledger

    with database_of(settings) as database, database.transaction() as session:
        ledger = read_ledger(session, last_load)
    return ledger.facts(settings.calendar)
