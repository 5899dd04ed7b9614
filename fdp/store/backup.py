"""The whole store as one zip file of CSV tables. It needs no pg_dump, so it opens under any version of Postgres."""

import json
import zipfile
from pathlib import Path
from typing import Any

import psycopg
from psycopg import sql

from fdp.errors import FdpError, InputError
from fdp.store.migrations import applied, migrate, scripts

MANIFEST = "manifest.json"
_IN_ORDER_OF_CREATION = """
    SELECT relname FROM pg_class WHERE relnamespace = 'fdp'::regnamespace AND relkind = 'r' AND relname <> 'migrations'
    ORDER BY oid"""


def write_backup(connection: psycopg.Connection[Any], file: Path, documents: dict[str, bytes]) -> dict[str, int]:
    """The rows of each table. `documents` travel along."""
    counts = {}
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive, connection.cursor() as cursor:
        for table in _tables(connection):
            command = sql.SQL("COPY {} TO STDOUT (FORMAT csv, HEADER)").format(sql.Identifier(table))
            with archive.open(f"{table}.csv", "w", force_zip64=True) as member, cursor.copy(command) as copy:
                member.writelines(copy)
            counts[table] = cursor.rowcount
        for name, content in documents.items():
            archive.writestr(name, content)
        archive.writestr(MANIFEST, json.dumps({"schema": applied(connection), "rows": counts}))
    return counts


def read_backup(connection: psycopg.Connection[Any], file: Path) -> dict[str, int]:
    """Into an empty store, within the caller's transaction. An older backup is restored as it was, then migrated."""
    try:
        with zipfile.ZipFile(file) as archive:
            manifest = json.loads(archive.read(MANIFEST))
            if manifest["schema"] > max(scripts()):
                raise FdpError(f"{file} was written by a newer fdp. Nothing was restored. Upgrade fdp.")
            _clear(connection)
            migrate(connection, manifest["schema"])
            for table in _tables(connection):
                if _restore(connection, archive, table) != manifest["rows"][table]:
                    raise ValueError(f"{table} lacks rows")
    except (zipfile.BadZipFile, zipfile.zlib.error, KeyError, ValueError) as error:  # type: ignore[attr-defined]
        raise InputError(f"{file} is no backup of fdp, or is damaged ({error}). Nothing was restored.") from None
    migrate(connection)
    return manifest["rows"]


def _tables(connection: psycopg.Connection[Any]) -> list[str]:
    return [name for (name,) in connection.execute(_IN_ORDER_OF_CREATION)]


def _clear(connection: psycopg.Connection[Any]) -> None:
    for table in _tables(connection):
        if connection.execute(sql.SQL("SELECT 1 FROM {} LIMIT 1").format(sql.Identifier(table))).fetchall():
            raise InputError(
                "This store is not empty, and nothing in it is overwritten. Restore into a new FDP_HOME or database."
            )
    for table in [*_tables(connection), "migrations"]:
        connection.execute(sql.SQL("DROP TABLE {} CASCADE").format(sql.Identifier(table)))
    connection.execute("DROP ROUTINE make_append_only, refuse_to_rewrite_history")


def _restore(connection: psycopg.Connection[Any], archive: zipfile.ZipFile, table: str) -> int:
    name = sql.Identifier(table)
    with connection.cursor() as cursor, archive.open(f"{table}.csv") as member:
        with cursor.copy(sql.SQL("COPY {} FROM STDIN (FORMAT csv, HEADER)").format(name)) as copy:
            while block := member.read(1 << 20):
                copy.write(block)
        rows = cursor.rowcount
    identity = "SELECT 1 FROM pg_attribute WHERE attrelid = %s::regclass AND attidentity <> ''"
    if rows and connection.execute(identity, [table]).fetchall():
        connection.execute(
            sql.SQL("SELECT setval(pg_get_serial_sequence(%s, 'id'), max(id)) FROM {}").format(name), [table]
        )
    return rows
