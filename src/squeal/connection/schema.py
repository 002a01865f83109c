"""What a front end shows beside an editor. Like `run` and `complete`, these methods are not public."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from squeal.apps.extracting.views import require_relations
from squeal.connection.base import BaseConnection
from squeal.connection.operation import operation
from squeal.errors import Error, IntegrityError, ProgrammingError
from squeal.language.listener import Listener
from squeal.language.parameters import checked_text
from squeal.language.parser import parse_program
from squeal.language.passwords import without_passwords
from squeal.language.syntax import Source, Sql
from squeal.planner.tokens import quote_name
from squeal.store import saved_queries
from squeal.store.saved_queries import SavedQuery

_EXPLAIN = "EXPLAIN "


class TableEntry(NamedTuple):
    table: str
    kind: str
    meaning: str


class ColumnEntry(NamedTuple):
    table: str
    column: str
    type: str
    defining: str
    meaning: str


class BrokenView(NamedTuple):
    table: str
    problem: str


class Schema(NamedTuple):
    tables: list[TableEntry]
    columns: list[ColumnEntry]
    broken: list[BrokenView]


class SchemaMethods(BaseConnection):
    @operation(route=True, fetches=False, needs=())
    def schema(self) -> Schema:
        """List the relations and the user's tables, with their columns."""
        entries = [TableEntry(usage, kind, meaning) for kind, usage, meaning in self.execute("HELP")]
        tables = [entry for entry in entries if entry.kind in ("relation", "table")]
        found = Schema(tables, [], [])
        for table, _, _ in tables:
            try:
                found.columns.extend(ColumnEntry(table, *row) for row in self.execute(f"DESCRIBE {quote_name(table)}"))
            except ProgrammingError as error:  # a view of a table that has been dropped
                found.broken.append(BrokenView(table, error.message))
        return found

    def check_program(self, sql: str) -> None:
        """Raise the first mistake that can be found in a program without running it."""
        self._session.check(Source(sql))

    def saved_queries(self) -> list[SavedQuery]:
        with self._in_use():
            return saved_queries.listed(self._store)

    def save_query(self, name: str, sql: str, replace: bool = False) -> None:
        """Keep the text of a query under a name, without the passwords of its URLs."""
        if not name.strip():
            raise ProgrammingError("a saved query needs a name")
        with self._in_use():
            if not saved_queries.save(self._store, name.strip(), without_passwords(checked_text(sql)), replace):
                raise IntegrityError(f"another query is saved as {name.strip()!r}")

    def forget_query(self, name: str) -> None:
        with self._in_use():
            saved_queries.forget(self._store, name)

    @operation(route=True)
    def plan(self, sql: str, listener: Listener) -> None:
        """Give the listener the plan of one statement, which is not run."""
        statements = parse_program(Source(sql)).statements
        if len(statements) != 1 or not isinstance(statements[0], Sql):  # EXPLAIN would cover one, and run the rest
            raise ProgrammingError("a plan is of one SQL statement")
        try:
            self.run(_EXPLAIN + sql, listener)
        except Error as error:
            if error.place and error.place.text.endswith(sql):  # point into what the user wrote
                error.place = replace(error.place, text=sql, offset=max(0, error.place.offset - len(_EXPLAIN)))
            raise


def refuse_hidden_relations(web: BaseConnection, names: Iterable[str]) -> None:
    """Raise if one of the user's own tables hides a relation that is among these names."""
    with web._in_use():
        require_relations(web._engine, *(name for name in names if name in web._engine.catalog.relations))
