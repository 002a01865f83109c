"""The operations of the API.

A method that is declared with `route=True` is offered as it is, less its path parameters. An adapter is written only
where a route differs from its method. It takes the task, and calls the task's connection.
"""

from __future__ import annotations

import base64
import io
import re
from collections.abc import Callable, Mapping
from typing import Any

from squeal.apps.bookmarks import BookmarkFinding, describe_skipped
from squeal.apps.search import SearchResult
from squeal.connection import Connection
from squeal.connection.operation import Operation, operation_of, operations_of
from squeal.errors import DataError, PartialAnswer
from squeal.store.bookmarks import DEFAULT_OWNER
from squeal.tasks.route import Route, call
from squeal.tasks.task import Task
from squeal.temporary import temporary_folder
from squeal.ui import views
from squeal.urls import web_url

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
    task.add_records("rows", task.web.search(words, limit, listener=task), SearchResult._fields)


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
    call(operation_of(Connection.similar), task, urls=url)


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
