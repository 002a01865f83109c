"""Presenters for the commands that write a query for a page."""

from __future__ import annotations

from typing import Annotated

from squeal.apps.extracting import Extracted
from squeal.cli.command import Run, command
from squeal.connection import Connection
from squeal.connection.operation import Arg
from squeal.errors import ProgrammingError
from squeal.formats.escaping import printable

Sql = Annotated[bool, Arg("print the query that gives the rows, instead of the rows")]


@command(Connection.table)
def table(
    run: Run, sql: Sql = False, list_tables: Annotated[bool, Arg("list the page's tables", flag="--list")] = False
) -> int:
    if list_tables:
        others = {"--sql": sql, "--all-pages": run.values["all_pages"]}
        others |= {f"--{name}": run.values[name] is not None for name in ("save", "table")}
        if given := [flag for flag, is_given in others.items() if is_given]:
            raise ProgrammingError(f"--list only lists the page's tables, so it cannot go with {given[0]}")
        run.show(run.web.page_tables)
        return run.report.summarize()
    return show(run, run.call(run.web.table), sql)


@command(Connection.extract)
def extract(run: Run, sql: Sql = False) -> int:
    return show(run, run.call(run.web.extract), sql)


def show(run: Run, extracted: Extracted, sql: bool) -> int:
    """Print the rows, or with `sql` their query, and return the exit status."""
    if extracted.sql and (name := run.values.get("save")):
        run.report.tell(f"saved as the view {name}")
    if extracted.sql and sql:
        print(printable(extracted.sql) + ";")
        return run.report.exit_status
    if extracted.columns:
        run.report.table(extracted.columns, extracted.rows)
    return run.report.summarize()
