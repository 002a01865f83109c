"""What the API offers. Each operation calls the connection and hands the answer to its task as tables."""

from __future__ import annotations

import base64
import io
import re
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from squeal.apps import similar as similar_app
from squeal.apps.bookmarks import BookmarkFinding
from squeal.apps.bookmarks.sources import describe_skipped
from squeal.apps.search import SEARCH
from squeal.connection import Connection
from squeal.errors import DataError, Error, PartialAnswer, ProgrammingError
from squeal.language.parser import parse_program
from squeal.language.syntax import Source, Sql
from squeal.planner.tokens import quote_name
from squeal.store.bookmarks import DEFAULT_OWNER
from squeal.store.recommendations import COLUMNS
from squeal.ui import views
from squeal.ui.operation import Operation
from squeal.ui.task import Task
from squeal.urls import web_url

_Function = TypeVar("_Function", bound=Callable[..., None])

_EXPLAIN = "EXPLAIN "


# A function's name is its name in the API.
OPERATIONS: dict[str, Operation] = {}
VIEWS: dict[str, Operation] = {}  # for the workbench's own pages, and free to change with them


def _operation(*, may_fetch: bool) -> Callable[[_Function], _Function]:
    def register(function: _Function) -> _Function:
        OPERATIONS[function.__name__] = Operation(function, may_fetch)
        return function

    return register


def _view(function: _Function) -> _Function:
    VIEWS[function.__name__] = Operation(function, may_fetch=False)
    return function


def _show(web: Connection, task: Task, queries: Mapping[str, str], **parameters: str) -> None:
    for name, sql in queries.items():
        web.run(sql, task, parameters)
        task.tables[-1].name = name


def _add(task: Task, name: str, records: Iterable[object], columns: Sequence[str]) -> None:
    task.add(name, columns, (tuple(getattr(record, column) for column in columns) for record in records))


def _add_file(task: Task, name: str, file: io.BytesIO) -> None:
    task.add("file", ["name", "text"], [(name, file.getvalue().decode())])


@_operation(may_fetch=True)
def query(web: Connection, task: Task, sql: str, parameters: list[Any] | dict[str, Any] | None = None) -> None:
    web.run(sql, task, parameters or ())


@_operation(may_fetch=True)
def plan(web: Connection, task: Task, sql: str) -> None:
    statements = parse_program(Source(sql)).statements
    if len(statements) != 1 or not isinstance(statements[0], Sql):  # EXPLAIN would cover the first, and run the rest
        raise ProgrammingError("a plan is of one SQL statement")
    try:
        web.run(_EXPLAIN + sql, task)
    except Error as error:
        if error.place and error.place.text.endswith(sql):  # point into what the user wrote
            error.place = replace(error.place, text=sql, offset=max(0, error.place.offset - len(_EXPLAIN)))
        raise


@_operation(may_fetch=False)
def schema(web: Connection, task: Task) -> None:
    entries = [(usage, kind, meaning) for kind, usage, meaning in web.execute("HELP") if kind in ("relation", "table")]
    task.add("tables", ["table", "kind", "meaning"], entries)
    columns = [(name, *column) for name, _, _ in entries for column in web.execute(f"DESCRIBE {quote_name(name)}")]
    task.add("columns", ["table", "column", "type", "defining", "meaning"], columns)


@_view
def page(web: Connection, task: Task, url: str) -> None:
    _show(web, task, views.PAGE, url=web_url(url))


@_view
def page_similar(web: Connection, task: Task, url: str) -> None:
    similar(web, task, [url])


@_view
def sites(web: Connection, task: Task) -> None:
    _show(web, task, views.SITES)


@_view
def site(web: Connection, task: Task, url: str) -> None:
    _show(web, task, views.SITE, url=web_url(url))


@_operation(may_fetch=True)
def crawl(web: Connection, task: Task, url: str, topic: str | None = None, max_pages: int | None = None) -> None:
    summary = web.crawl(url, topic=topic, max_pages=max_pages, listener=task)
    task.add("crawl", ["verdict", "pages"], summary.verdicts.most_common())
    task.notices += [summary.stopped] if summary.stopped else []


@_operation(may_fetch=True)
def check(web: Connection, task: Task, url: str) -> None:
    findings = web.check(web_url(url), fix=True, listener=task).findings  # a URL, so never a path to read
    _add(task, "findings", findings, ["source", "link", "verdict", "new_link", "confidence", "reason"])


@_operation(may_fetch=True)
def search(web: Connection, task: Task, words: str, limit: int = 20) -> None:
    web.run(SEARCH, task, [words, limit])


@_operation(may_fetch=True)
def similar(
    web: Connection,
    task: Task,
    urls: list[str],
    method: str | None = None,
    limit: int = 10,
    keyword: str | None = None,
    by_host: bool = False,
    link_back: bool = False,
    other_sites: bool = False,
) -> None:
    variations = similar_app.Variations(keyword, by_host, link_back, other_sites)._asdict()
    pages = web.similar(urls, method, limit=limit, listener=task, **variations)
    task.add("similar", similar_app.SimilarPage._fields, pages)


@_operation(may_fetch=True)
def homepage(web: Connection, task: Task, name: str, hint: str | None = None, method: str | None = None) -> None:
    _add(task, "homepage", web.homepage(name, hint, method, listener=task), ["rank", "url", "score", "reason"])


@_operation(may_fetch=True)
def moved(web: Connection, task: Task, url: str, hint: str | None = None, method: str | None = None) -> None:
    (found,) = web.trace_moves([url], hint, method, listener=task)
    _add(task, "moved", found.moves, ["url", "confidence", "reason"])
    task.notices += found.notices


@_view
def bookmarks(web: Connection, task: Task, owner: str = DEFAULT_OWNER, words: str = "") -> None:
    has_every_word = "(?is)^" + "".join(f"(?=.*{re.escape(word)})" for word in words.split())
    _show(web, task, views.BOOKMARKS, owner=owner, pattern=has_every_word)


@_operation(may_fetch=False)
def import_bookmarks(web: Connection, task: Task, name: str, data: str, owner: str = DEFAULT_OWNER) -> None:
    """`data` is the file in Base64."""
    with tempfile.TemporaryDirectory() as folder:  # SQLite reads Firefox's database only from a file
        path = Path(folder, "upload")
        try:
            path.write_bytes(base64.b64decode(data, validate=True))
        except ValueError:
            raise DataError("data is not in Base64") from None
        try:
            imported = web.import_bookmarks(path, owner=owner)
        except DataError as error:
            raise DataError(error.message.replace(str(path), name)) from None
    task.add("imported", ["imported", "skipped"], [(imported.imported, sum(imported.skipped.values()))])
    task.notices += [notice.replace(str(path), name) for notice in imported.notices]
    task.notices += describe_skipped(imported.skipped)


@_operation(may_fetch=False)
def export_bookmarks(web: Connection, task: Task, owner: str = DEFAULT_OWNER) -> None:
    web.export_bookmarks(file := io.BytesIO(), owner=owner)
    _add_file(task, "bookmarks.html", file)


@_operation(may_fetch=True)
def check_bookmarks(
    web: Connection, task: Task, owner: str = DEFAULT_OWNER, drop_dead: bool = False, drop_duplicates: bool = False
) -> None:
    file = io.BytesIO()
    try:
        done = web.check_bookmarks(
            owner=owner, output=file, drop_dead=drop_dead, drop_duplicates=drop_duplicates, listener=task
        )
    except PartialAnswer as answer:  # the task has heard why
        task.add("findings", answer.columns, answer.rows)
        return
    _add(task, "summary", [done], ["checked", "skipped", "repaired", "dropped"])
    task.add("findings", BookmarkFinding._fields, done.findings)
    _add_file(task, "repaired.html", file)


@_operation(may_fetch=True)
def recommend(
    web: Connection, task: Task, owner: str = DEFAULT_OWNER, method: str | None = None, ask_helpers: bool = False
) -> None:
    found = web.recommend(method, owner=owner, ask_helpers=ask_helpers, listener=task)
    _add(task, "recommendations", found, COLUMNS)


@_operation(may_fetch=False)
def recommendations(web: Connection, task: Task, owner: str = DEFAULT_OWNER) -> None:
    _add(task, "recommendations", web.recommendations(owner=owner), COLUMNS)


@_operation(may_fetch=False)
def rate_recommendation(
    web: Connection, task: Task, url: str, action: str, owner: str = DEFAULT_OWNER, folder: list[str] | None = None
) -> None:
    web.rate_recommendation(url, action, owner=owner, folder=folder)
