"""What a front end shows beside an editor. Like `run` and `complete`, these methods are not public."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from squeal.connection.base import BaseConnection
from squeal.connection.operation import operation
from squeal.errors import Error, ProgrammingError
from squeal.language.listener import Listener
from squeal.language.parser import parse_program
from squeal.language.syntax import Source, Sql
from squeal.planner.tokens import quote_name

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


class Schema(NamedTuple):
    tables: list[TableEntry]
    columns: list[ColumnEntry]


class SchemaMethods(BaseConnection):
    @operation(route=True, fetches=False, needs=())
    def schema(self) -> Schema:
        """List the relations and the user's tables, with their columns."""
        entries = [TableEntry(usage, kind, meaning) for kind, usage, meaning in self.execute("HELP")]
        tables = [entry for entry in entries if entry.kind in ("relation", "table")]
        columns: list[ColumnEntry] = []
        for table, _, _ in tables:
            with suppress(ProgrammingError):  # a view of a table that has been dropped has none
                columns += [ColumnEntry(table, *row) for row in self.execute(f"DESCRIBE {quote_name(table)}")]
        return Schema(tables, columns)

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
