"""What the routes that are written by hand have in common."""

from __future__ import annotations

import re
from collections.abc import Callable
from textwrap import dedent
from typing import TypeVar

from squeal.connection.operation import Operation
from squeal.connection.schema import refuse_hidden_relations
from squeal.planner.tokens import quote_text
from squeal.store.database import Row
from squeal.tasks.route import Route
from squeal.tasks.task import Task

_Work = TypeVar("_Work", bound=Callable[..., None])

VIEWS: dict[str, Route] = {}  # for the workbench's own screens, and free to change with them


def adapter(routes: dict[str, Route], *, fetches: bool) -> Callable[[_Work], _Work]:
    """Return a decorator that offers a function under its own name."""

    def register(function: _Work) -> _Work:
        assert function.__name__ not in routes
        routes[function.__name__] = Route(function, Operation(function).parameters, fetches)
        return function

    return register


view, fetching_view = adapter(VIEWS, fetches=False), adapter(VIEWS, fetches=True)


def add_query(task: Task, table: str, sql: str, /, **texts: str) -> None:
    """Give the task a query's rows. Each `:name` is written out, so that the SQL which is shown runs by itself."""
    refuse_hidden_relations(task.web, re.findall(r"\b(?:FROM|JOIN) (\w+)", sql))
    sql = re.sub(r"(?<=[ (]):(\w+)", lambda found: quote_text(texts[found[1]]), dedent(sql).strip())
    add_sql(task, table, sql)


def add_sql(task: Task, table: str, sql: str) -> None:
    task.queries[len(task.tables)] = sql
    task.web.run(sql, task)
    task.tables[-1] = task.tables[-1]._replace(name=table)


def add_file(task: Task, name: str, text: str) -> None:
    task.add("file", ["name", "text"], [(name, text)])


def look_up(task: Task, sql: str, /, **texts: str) -> list[Row]:
    """Return the rows of a query that a view needs for itself."""
    add_query(task, "", sql, **texts)
    del task.queries[len(task.tables) - 1]
    return task.tables.pop().rows
