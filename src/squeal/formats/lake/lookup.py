"""Find rows by the column that a table is laid out by, reading only the row groups that can hold them."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from squeal.formats.lake.commits import Log, damaged, folder_of, parts
from squeal.formats.lake.files import ArrowFiles
from squeal.formats.lake.layout import BUCKETED_BY, bucket_of
from squeal.formats.parquet import require_pyarrow


class Lookup:
    def __init__(self, location: str) -> None:
        self._files = ArrowFiles(location)
        self._commit = Log(self._files).latest()

    def rows(self, table: str, values: Collection[str], columns: Sequence[str]) -> Iterator[tuple[Any, ...]]:
        """Yield the matching rows, superseded ones too. The newest batch is first; a value may have millions."""
        key = BUCKETED_BY[table]
        for name, batch in reversed(self._commit.tables.get(table, {}).items()):
            for bucket in dict.fromkeys(bucket_of(value, batch.buckets) for value in values):
                folder = f"{folder_of(table, name)}/bucket={bucket}"
                paths = parts(self._files, folder)
                if not paths and bucket not in batch.empty_buckets:
                    raise damaged(self._files, f"{folder} is missing")
                wanted = [value for value in values if bucket_of(value, batch.buckets) == bucket]
                for path in paths:
                    yield from self._matching(path, key, wanted, columns)

    def _matching(
        self, path: str, key: str, values: Sequence[str], columns: Sequence[str]
    ) -> Iterator[tuple[Any, ...]]:
        arrow = require_pyarrow()
        from pyarrow import compute

        with arrow.parquet.ParquetFile(f"{self._files.root}/{path}", filesystem=self._files.system) as file:
            place = file.schema_arrow.get_field_index(key)
            for group in range(file.num_row_groups):
                bounds = file.metadata.row_group(group).column(place).statistics
                known = bounds is not None and bounds.has_min_max
                if not known or any(bounds.min_raw <= value.encode() <= bounds.max_raw for value in values):
                    rows = file.read_row_group(group, list({key, *columns}))
                    found = rows.filter(compute.is_in(rows[key], arrow.array(values))).select(columns)
                    for part in found.to_batches(1000):
                        yield from zip(*(column.to_pylist() for column in part.columns), strict=True)
