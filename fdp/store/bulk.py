"""Frames into and out of Postgres, by COPY through Arrow."""

import io
from collections.abc import Mapping
from typing import Any

import pandas as pd
import psycopg
import pyarrow as pa
from pgpq import ArrowToPostgresBinaryEncoder
from psycopg import sql
from pyarrow import csv

_BATCH = 50_000  # rows; the server reads one batch while the next is written
_OF_POSTGRES = {
    "int4": pa.int32(),
    "int8": pa.int64(),
    "float8": pa.float64(),
    "float8[]": pa.list_(pa.float64()),
    "date": pa.date32(),
    "text": pa.string(),
}
_TEXT = pa.dictionary(pa.int32(), pa.string())
_OF_PANDAS = {
    "int32": pa.int32(),
    "int64": pa.int64(),
    "float64": pa.float64(),
    "datetime64[s]": pa.timestamp("s"),
    "category": _TEXT,
    "str": pa.string(),
}


def copy_in(connection: psycopg.Connection[Any], table: str, frame: pd.DataFrame) -> None:
    """In Postgres's binary format, which spares both sides the printing and parsing of numbers. NaN becomes NULL."""
    frame = frame.loc[:, [frame[name].notna().any() for name in frame]]
    if frame.empty:
        return
    target, columns = sql.Identifier(table), sql.SQL(", ").join(map(sql.Identifier, frame.columns))
    with connection.cursor() as cursor:
        described = cursor.execute(sql.SQL("SELECT {} FROM {} LIMIT 0").format(columns, target)).description or ()
        schema = pa.schema({column.name: _OF_POSTGRES[column.type_display] for column in described})
        encoder = ArrowToPostgresBinaryEncoder(schema)
        with cursor.copy(sql.SQL("COPY {} ({}) FROM STDIN (FORMAT binary)").format(target, columns)) as copy:
            copy.write(encoder.write_header())
            for start in range(0, len(frame), _BATCH):
                rows = pa.Table.from_pandas(frame.iloc[start : start + _BATCH], preserve_index=False, nthreads=1)
                for batch in rows.cast(schema).to_batches():
                    copy.write(encoder.write_batch(batch))
            copy.write(encoder.finish())


def copy_out(connection: psycopg.Connection[Any], query: sql.Composable, types: Mapping[str, str]) -> pd.DataFrame:
    """`types` has the pandas type of each column of the query."""
    text = io.BytesIO()
    with connection.cursor() as cursor, cursor.copy(sql.SQL("COPY ({}) TO STDOUT (FORMAT csv)").format(query)) as copy:
        for row in copy:
            text.write(row)
    schema = pa.schema({name: _OF_PANDAS[to] for name, to in types.items()})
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
