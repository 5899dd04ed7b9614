"""The numbered files of sql/ own the schema. Each is applied once, in order."""

from importlib import resources
from typing import Any

import psycopg

from fdp.errors import FdpError

_LOCK = 0x66647001


def scripts() -> dict[int, str]:
    files = [file for file in resources.files("fdp.sql").iterdir() if file.name.endswith(".sql")]
    return dict(sorted((int(file.name.split("_")[0]), file.read_text("utf-8")) for file in files))


def applied(connection: psycopg.Connection[Any]) -> int:
    # Asked of the catalog itself, as a cached name would miss a table made while this transaction waited.
    tables = "SELECT 1 FROM pg_tables WHERE schemaname = 'fdp' AND tablename = 'migrations'"
    if not connection.execute(tables).fetchall():
        return 0
    return connection.execute("SELECT coalesce(max(number), 0) FROM fdp.migrations").fetchall()[0][0]


def migrate(connection: psycopg.Connection[Any], up_to: int | None = None) -> None:
    """Within the caller's transaction, so a failure leaves the schema as it was."""
    known = scripts()
    target = up_to or max(known)
    if applied(connection) == target:
        return
    connection.execute("SELECT pg_advisory_xact_lock(%s)", [_LOCK])
    current = applied(connection)
    if current > target:
        raise FdpError(
            f"The database has schema {current}, from a newer fdp; this one knows up to {target}. "
            "It was left untouched. Upgrade fdp."
        )
    if not current:
        if not connection.execute("SELECT 1 FROM pg_namespace WHERE nspname = 'fdp'").fetchall():
            connection.execute("CREATE SCHEMA fdp")
        connection.execute(
            "CREATE TABLE fdp.migrations (number integer PRIMARY KEY, applied_at timestamptz DEFAULT now())"
        )
    for number in range(current + 1, target + 1):
        connection.execute(known[number].encode())
        connection.execute("INSERT INTO fdp.migrations (number) VALUES (%s)", [number])
