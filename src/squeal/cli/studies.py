"""Presenters for the studies that give several tables, of which the user chooses some."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Annotated, Any

from squeal.cli.command import Run, command
from squeal.connection import Connection
from squeal.connection.operation import Arg, operation_of

# These are the fields of the results, whose own modules load numpy.
LOCALITY_TABLES = ("summary", "correlations", "distributions", "maps", "rankings", "distance", "links", "navigation")
GROWTH_TABLES = ("summary", "degrees", "similarities")


def _choice(tables: Sequence[str]) -> Arg:
    return Arg(f"which to print: {', '.join(tables)} or all; can be repeated", "NAME", choices=(*tables, "all"))


@command(Connection.study_locality)
def locality(run: Run, table: Annotated[Sequence[str], _choice(LOCALITY_TABLES)] = ("summary",)) -> int:
    return _show(run, run.web.study_locality, table)


@command(Connection.study_growth)
def growth(run: Run, table: Annotated[Sequence[str], _choice(GROWTH_TABLES)] = ("summary",)) -> int:
    return _show(run, run.web.study_growth, table)


def _show(run: Run, study: Callable[..., Any], wanted: Sequence[str]) -> int:
    tables = {table.name: table for table in operation_of(study).tables(run.call(study))}
    for name in tables if "all" in wanted else wanted:
        run.report.table(tables[name].columns, tables[name].rows)
    return run.report.summarize()
