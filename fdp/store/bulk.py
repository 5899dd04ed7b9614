"""Frames into and out of Postgres, by COPY through Arrow."""

import io
from collections.abc import Mapping
from typing import Any

import pandas as pd
import psycopg
import pyarrow as pa
from psycopg import sql
from pyarrow import csv

_BATCH = 50_000  # rows; the server reads one batch while the next is written
_NO_HEADER = csv.WriteOptions(include_header=False)
_TEXT = pa.dictionary(pa.int32(), pa.string())
ARROW = {
    "int32": pa.int32(),
    "int64": pa.int64(),
    "float64": pa.float64(),
    "datetime64[s]": pa.timestamp("s"),
    "category": _TEXT,
    "str": pa.string(),
}


def copy_in(connection: psycopg.Connection[Any], table: str, frame: pd.DataFrame) -> None:
    """NaN and NaT become NULL."""
    frame = frame.loc[:, [frame[name].notna().any() for name in frame]]
    if frame.empty:
        return
    columns = sql.SQL(", ").join(map(sql.Identifier, frame.columns))
    command = sql.SQL("COPY {} ({}) FROM STDIN (FORMAT csv)").format(sql.Identifier(table), columns)
    with connection.cursor() as cursor, cursor.copy(command) as copy:
        for start in range(0, len(frame), _BATCH):
            batch = pa.Table.from_pandas(frame.iloc[start : start + _BATCH], preserve_index=False, nthreads=1)
            plain = [c.cast(pa.date32()) if pa.types.is_timestamp(c.type) else c for c in batch.columns]
            csv.write_csv(pa.table(plain, batch.column_names), text := pa.BufferOutputStream(), _NO_HEADER)
            copy.write(memoryview(text.getvalue()).cast("B"))


def copy_out(connection: psycopg.Connection[Any], query: sql.Composable, types: Mapping[str, str]) -> pd.DataFrame:
    """`types` has the pandas type of each column of the query."""
    text = io.BytesIO()
    with connection.cursor() as cursor, cursor.copy(sql.SQL("COPY ({}) TO STDOUT (FORMAT csv)").format(query)) as copy:
        for row in copy:
            text.write(row)
    schema = pa.schema({name: ARROW[to] for name, to in types.items()})
    if not text.tell():
        return schema.empty_table().to_pandas()
    table = csv.read_csv(
        pa.BufferReader(text.getbuffer()),
        csv.ReadOptions(column_names=list(types)),
        csv.ParseOptions(newlines_in_values=True),
        csv.ConvertOptions(
            column_types=schema, null_values=[""], strings_can_be_null=True, quoted_strings_can_be_null=False
        ),
    )
    return table.to_pandas(split_blocks=True, self_destruct=True)
