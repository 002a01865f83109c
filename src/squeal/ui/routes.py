"""The operations of the API, and the check of a request's arguments.

A method that is declared with `route=True` is offered as it is, less its path parameters. An adapter is written only
where a route differs from its method. It takes the task, and calls the task's connection.
"""

from __future__ import annotations

import base64
import io
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from types import GenericAlias, NoneType, UnionType
from typing import Any, get_args, get_origin

from squeal.apps.bookmarks import BookmarkFinding, describe_skipped
from squeal.apps.search import SEARCH
from squeal.connection import Connection
from squeal.connection.operation import Operation, Parameter, operation_of, operations_of
from squeal.errors import DataError, PartialAnswer, ProgrammingError, did_you_mean
from squeal.store.bookmarks import DEFAULT_OWNER
from squeal.temporary import temporary_folder
from squeal.ui import views
from squeal.ui.task import Task
from squeal.urls import web_url

_SURROGATE = re.compile(r"[\ud800-\udfff]")


@dataclass(frozen=True)
class Route:
    work: Callable[..., None]  # takes the task, and the request's arguments as keywords
    parameters: Mapping[str, Parameter]
    fetches: bool

    @classmethod
    def of(cls, operation: Operation) -> Route:
        """Derive the route of a method. A request can never name a file of the server."""
        offered = {name: one for name, one in operation.parameters.items() if not one.is_path}
        if any(one.is_required and one.is_path for one in operation.parameters.values()):
            raise TypeError(f"{operation.function.__name__} needs a path, so it cannot have a route")
        return cls(partial(_call, operation), offered, operation.fetches)

    def task(self, arguments: Mapping[str, Any]) -> Task:
        """Return the task for a request, or raise if its arguments do not suit the parameters."""
        for name, value in arguments.items():
            if name not in self.parameters:
                raise ProgrammingError(f"no such argument: {name}{did_you_mean(name, self.parameters)}")
            if not _fits(value, wanted := _json_type(self.parameters[name])):
                shown = wanted.__name__ if isinstance(wanted, type) else str(wanted).replace("typing.", "")
                raise ProgrammingError(f"{name} must be {shown}")
            if isinstance(value, str) and _SURROGATE.search(value):
                raise ProgrammingError(f"{name} is not valid Unicode text")
        if missing := [name for name, one in self.parameters.items() if one.is_required and name not in arguments]:
            raise ProgrammingError(f"{missing[0]} is missing")
        return Task(partial(self.work, **arguments))


def _call(operation: Operation, task: Task, /, **arguments: Any) -> None:
    result = getattr(task.web, operation.function.__name__)(**arguments, **operation.listening(task))
    for table in operation.tables(result):
        task.add(*table)


def _json_type(parameter: Parameter) -> Any:
    if parameter.kind is object:
        return parameter.type
    wanted: Any = GenericAlias(list, parameter.kind) if parameter.is_list else parameter.kind
    return wanted | NoneType if parameter.is_nullable else wanted


def _fits(value: object, hint: Any) -> bool:
    if isinstance(hint, UnionType):
        return any(_fits(value, option) for option in get_args(hint))
    if get_origin(hint) is list and isinstance(value, list):
        return all(_fits(item, get_args(hint)[0]) for item in value)
    return hint is Any or type(value) is (get_origin(hint) or hint) or (hint is float and type(value) is int)


OPERATIONS = {name: Route.of(operation) for name, operation in operations_of(Connection).items() if operation.route}
VIEWS: dict[str, Route] = {}  # for the workbench's own pages, and free to change with them


def _adapter(routes: dict[str, Route], *, fetches: bool) -> Callable[[Callable[..., None]], None]:
    """Offer a function under its own name."""

    def register(function: Callable[..., None]) -> None:
        routes[function.__name__] = Route(function, Operation(function).parameters, fetches)

    return register


_fetching, _local = _adapter(OPERATIONS, fetches=True), _adapter(OPERATIONS, fetches=False)
_view = _adapter(VIEWS, fetches=False)


@_fetching
def query(task: Task, sql: str, parameters: list[Any] | dict[str, Any] | None = None) -> None:
    task.web.run(sql, task, parameters or ())


@_fetching
def crawl(task: Task, url: str, topic: str | None = None, max_pages: int | None = None) -> None:
    summary = task.web.crawl(url, topic=topic, max_pages=max_pages, listener=task)
    task.add("crawl", ["verdict", "pages"], summary.verdicts.most_common())
    task.notices += [summary.stopped] if summary.stopped else []


@_fetching
def check(task: Task, url: str) -> None:
    findings = task.web.check(web_url(url), fix=True, listener=task).findings  # a URL, so never a path to read
    task.add_records("findings", findings, ["source", "link", "verdict", "new_link", "confidence", "reason"])


@_fetching
def search(task: Task, words: str, limit: int = 20) -> None:
    task.web.run(SEARCH, task, [words, limit])


@_fetching
def moved(task: Task, url: str, hint: str | None = None, method: str | None = None) -> None:
    (found,) = task.web.trace_moves([url], hint, method, listener=task)
    task.add_records("moved", found.moves, ["url", "confidence", "reason"])
    task.notices += found.notices


@_local
def import_bookmarks(task: Task, name: str, data: str, owner: str = DEFAULT_OWNER) -> None:
    """Import an uploaded file, whose contents `data` holds in Base64."""
    with temporary_folder() as folder:  # SQLite reads Firefox's database only from a file
        path = folder / "upload"
        try:
            path.write_bytes(base64.b64decode(data, validate=True))
        except ValueError:
            raise DataError("data is not in Base64") from None
        try:
            imported = task.web.import_bookmarks(path, owner=owner)
        except DataError as error:
            raise DataError(error.message.replace(str(path), name)) from None
    task.add("imported", ["imported", "skipped"], [(imported.imported, sum(imported.skipped.values()))])
    task.notices += [notice.replace(str(path), name) for notice in imported.notices]
    task.notices += describe_skipped(imported.skipped)


@_local
def export_bookmarks(task: Task, owner: str = DEFAULT_OWNER) -> None:
    task.web.export_bookmarks(file := io.BytesIO(), owner=owner)
    _add_file(task, "bookmarks.html", file)


@_fetching
def check_bookmarks(
    task: Task, owner: str = DEFAULT_OWNER, drop_dead: bool = False, drop_duplicates: bool = False
) -> None:
    file = io.BytesIO()
    try:
        done = task.web.check_bookmarks(
            owner=owner, output=file, drop_dead=drop_dead, drop_duplicates=drop_duplicates, listener=task
        )
    except PartialAnswer as answer:  # the task has heard why
        task.add("findings", answer.columns, answer.rows)
        return
    task.add_records("summary", [done], ["checked", "skipped", "repaired", "dropped"])
    task.add("findings", BookmarkFinding._fields, done.findings)
    _add_file(task, "repaired.html", file)


@_local
def rate_recommendation(
    task: Task, url: str, action: str, owner: str = DEFAULT_OWNER, folder: list[str] | None = None
) -> None:
    task.web.rate_recommendation(url, action, owner=owner, folder=folder)


@_view
def page(task: Task, url: str) -> None:
    _run_queries(task, views.PAGE, url=web_url(url))


@_view
def page_similar(task: Task, url: str) -> None:
    _call(operation_of(Connection.similar), task, urls=url)


@_view
def sites(task: Task) -> None:
    _run_queries(task, views.SITES)


@_view
def site(task: Task, url: str) -> None:
    _run_queries(task, views.SITE, url=web_url(url))


@_view
def bookmarks(task: Task, owner: str = DEFAULT_OWNER, words: str = "") -> None:
    has_every_word = "(?is)^" + "".join(f"(?=.*{re.escape(word)})" for word in words.split())
    _run_queries(task, views.BOOKMARKS, owner=owner, pattern=has_every_word)


def _run_queries(task: Task, queries: Mapping[str, str], **parameters: str) -> None:
    for name, sql in queries.items():
        task.web.run(sql, task, parameters)
        task.tables[-1] = task.tables[-1]._replace(name=name)


def _add_file(task: Task, name: str, file: io.BytesIO) -> None:
    task.add("file", ["name", "text"], [(name, file.getvalue().decode())])
