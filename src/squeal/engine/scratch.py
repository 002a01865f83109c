"""Temporary tables that hold a statement's working rows. Other connections never see them."""

from __future__ import annotations

from collections.abc import Container, Iterable, Mapping, Sequence
from itertools import islice
from typing import Any

from squeal.planner.steps import Use
from squeal.planner.tokens import quote_name
from squeal.relations.relation import Relation
from squeal.store.database import Store
from squeal.store.schema import PREFIX

# What SQLite's own planner is told to expect, so that it starts a join from these and not from the whole store.
# Only their order of magnitude matters; they were chosen by judgement.
FILLED_ROWS = 1000
BATCH_ROWS = 10

STORED_PAGES = f"{PREFIX}stored_pages"  # those that had a document when the statement began

_ROWS_AT_ONCE = 500


def filled_table(relation: Relation, use: Use) -> str:
    return f"{PREFIX}filled_{relation.filled_shape.name}_{use.slot}"


def rows_of(relation: Relation, use: Use, in_place: Container[int]) -> str:
    """Return the table or the subquery that has the rows of a use."""
    return f"({relation.stored})" if use.slot in in_place else f"temp.{filled_table(relation, use)}"


class Scratch:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._cleanup: list[str] = []

    def create(
        self, table: str, columns: Sequence[str], indexed: Sequence[str], expected_rows: int, keep: bool
    ) -> None:
        """Create a table. One to `keep` is emptied afterwards, not dropped, which spares recompiling statements."""
        self._cleanup.append(f"DELETE FROM temp.{table}" if keep else f"DROP TABLE temp.{table}")
        # An interruption may have cut the last clean-up short.
        if keep and self._exists(table):
            self.empty(table)
            return
        self._store.rows(f"DROP TABLE IF EXISTS temp.{table}")
        script = [f"CREATE TEMP TABLE {table} ({', '.join(columns)})", "ANALYZE temp.sqlite_schema"]
        statistics = [f"('{table}', NULL, '{expected_rows}')"]
        for number, column in enumerate(indexed):
            script.append(f"CREATE INDEX temp.{table}_{number} ON {table} ({quote_name(column)})")
            statistics.append(f"('{table}', '{table}_{number}', '{expected_rows} 1')")
        script += [f"INSERT INTO temp.sqlite_stat1 VALUES {', '.join(statistics)}", "ANALYZE temp.sqlite_schema"]
        self._store.rows(";".join(script))

    def columns_like(
        self, select: str, parameters: Mapping[str, Any], collations: Sequence[str], typed: bool
    ) -> list[str]:
        """Return column definitions under which the rows of `select` compare as they would in a subquery."""
        db = self._store.db
        db.execute("DROP TABLE IF EXISTS temp.squeal_model")
        db.execute(f"CREATE TEMP TABLE squeal_model AS SELECT * FROM ({select}) LIMIT 0", parameters)
        columns = self._store.rows("SELECT name, type FROM pragma_table_info('squeal_model', 'temp')")
        return [
            f"{quote_name(name)} {kind * typed} COLLATE {collation}"
            for (name, kind), collation in zip(columns, collations, strict=True)
        ]

    def insert(self, table: str, rows: Iterable[Sequence[Any]]) -> None:
        """Insert rows a batch at a time, so that they are never all in memory."""
        remaining = iter(rows)
        while batch := list(islice(remaining, _ROWS_AT_ONCE)):  # first, because making the rows may write to the store
            with self._store.db:
                marks = ", ".join("?" * len(batch[0]))
                self._store.db.executemany(f"REPLACE INTO temp.{table} VALUES ({marks})", batch)

    def insert_selected(self, table: str, select: str) -> None:
        self._store.rows(f"INSERT OR IGNORE INTO temp.{table} {select}")

    def delete(self, table: str, column: str, values: Iterable[Any]) -> None:
        self._store.db.executemany(f"DELETE FROM temp.{table} WHERE {quote_name(column)} = ?", zip(values))

    def empty(self, table: str) -> None:
        self._store.rows(f"DELETE FROM temp.{table}")

    def clean_up(self) -> None:
        while self._cleanup:
            statement = self._cleanup.pop()
            # A failed write inside the user's own transaction may have rolled the table away.
            if self._exists(statement.rpartition(".")[2]):
                self._store.rows(statement)

    def _exists(self, table: str) -> bool:
        return bool(self._store.value("SELECT 1 FROM temp.sqlite_schema WHERE name = ?", (table,)))
