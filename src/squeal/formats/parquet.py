"""Write rows as Parquet.

Parquet wants each column's type first, and in SQLite any row may bring a new one. So rows wait in a temporary
file until all have been seen.
"""

from __future__ import annotations

import marshal
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO, Any

from squeal.errors import missing_extra
from squeal.formats.escaping import Value, plain
from squeal.wording import distinct

_GROUP_ROWS = 100_000
_GROUP_BYTES = 32_000_000
_EXACT_AS_FLOAT = 2**53
_TYPES: dict[frozenset[type], str] = {
    frozenset({int}): "int64",
    frozenset({float}): "double",
    frozenset({int, float}): "double",
    frozenset({bytes}): "binary",
}
_DECLARED = {"INTEGER": "int64", "REAL": "double", "BLOB": "binary"}


class _Column:
    def __init__(self, declared: str) -> None:
        self._declared = declared
        self._kinds: set[type] = set()
        self._has_huge_integer = False

    def note_types(self, values: Sequence[Value]) -> None:
        self._kinds |= set(map(type, values)) - {type(None)}
        if int in self._kinds:
            self._has_huge_integer |= any(isinstance(v, int) and abs(v) > _EXACT_AS_FLOAT for v in values)

    @property
    def arrow_type(self) -> str:
        if not self._kinds:
            return _DECLARED.get(self._declared.upper(), "string")
        if float in self._kinds and self._has_huge_integer:
            return "string"
        return _TYPES.get(frozenset(self._kinds), "string")

    def converted(self, values: Sequence[Value]) -> Sequence[Value]:
        if self.arrow_type != "string" or self._kinds == {str}:
            return values
        return [None if value is None else plain(value) for value in values]


def require_pyarrow() -> Any:
    try:
        import pyarrow.parquet
    except ImportError:
        raise missing_extra("Parquet", "parquet") from None
    return pyarrow


def write_parquet(
    file: IO[bytes], names: Sequence[str], rows: Iterable[Sequence[Value]], declared: Mapping[str, str], scratch: Path
) -> int:
    """Write the rows and return their number. `declared` gives the SQL type of a column in case it holds only nulls."""
    arrow = require_pyarrow()
    columns, sizes, count = [_Column(declared.get(name, "")) for name in names], [], 0
    with tempfile.TemporaryFile(dir=scratch) as spool:
        for group in row_groups(rows, _GROUP_BYTES):
            count += len(group)
            by_column = list(zip(*group, strict=True))
            for column, values in zip(columns, by_column, strict=True):
                column.note_types(values)
            sizes.append(spool.write(marshal.dumps(by_column)))
        spool.seek(0)
        schema = arrow.schema(zip(distinct(names), (column.arrow_type for column in columns), strict=True))
        with arrow.parquet.ParquetWriter(file, schema, compression="zstd") as writer:
            for size in sizes:
                pairs = zip(columns, marshal.loads(spool.read(size)), strict=True)
                writer.write_table(arrow.table([column.converted(values) for column, values in pairs], schema=schema))
    return count


def row_groups(rows: Iterable[Sequence[Value]], most_bytes: int) -> Iterator[list[Sequence[Value]]]:
    group, size = [], 0
    for row in rows:
        group.append(row)
        size += sum(map(sys.getsizeof, row))
        if len(group) == _GROUP_ROWS or size > most_bytes:
            yield group
            group, size = [], 0
    if group:
        yield group
