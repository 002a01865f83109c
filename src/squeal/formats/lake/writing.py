"""Write a batch of a table without Spark."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from squeal.formats.lake.layout import BUCKETED_BY, ROW_GROUP_BYTES, TABLES, arrow_schema, bucket_of
from squeal.formats.parquet import require_pyarrow, row_groups


def write_batch(folder: Path, table: str, rows: Iterable[Sequence[Any]], buckets: int = 0) -> int:
    """Write the rows and return their number. Those of a bucketed table must be sorted by bucket, then by key."""
    if not buckets:
        return _write_file(folder, table, rows)
    place = list(TABLES[table]).index(BUCKETED_BY[table])
    by_bucket = groupby(rows, key=lambda row: bucket_of(row[place], buckets))
    return sum(_write_file(folder / f"bucket={bucket}", table, part) for bucket, part in by_bucket)


def _write_file(folder: Path, table: str, rows: Iterable[Sequence[Any]]) -> int:
    arrow, schema, count = require_pyarrow(), arrow_schema(TABLES[table]), 0
    folder.mkdir(parents=True)
    with arrow.parquet.ParquetWriter(folder / "part.parquet", schema, compression="zstd") as writer:
        for group in row_groups(rows, 8 * ROW_GROUP_BYTES):  # Python's objects are that much larger
            values = (arrow.array(column) for column in zip(*group, strict=True))
            writer.write_table(arrow.table(list(values), names=schema.names).cast(schema))
            count += len(group)
    return count
