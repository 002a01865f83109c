"""What the API offers. Each operation calls the connection and hands the answer to its task as tables."""

from __future__ import annotations

import base64
import inspect
import io
import re
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import UnionType
from typing import Any, NamedTuple, TypeVar, get_args, get_origin, get_type_hints

from squeal.apps import similar as similar_app
from squeal.apps.bookmarks import BookmarkFinding
from squeal.apps.bookmarks.sources import describe_skipped
from squeal.apps.search import SEARCH
from squeal.connection import Connection
from squeal.errors import DataError, Error, PartialAnswer, ProgrammingError, did_you_mean
from squeal.language.parser import parse_program
from squeal.language.syntax import Source, Sql
from squeal.planner.tokens import quote_name
from squeal.store.bookmarks import DEFAULT_OWNER
from squeal.store.recommendations import COLUMNS
from squeal.ui import views
from squeal.ui.task import Task
from squeal.urls import web_url

_Function = TypeVar("_Function", bound=Callable[..., None])

_EXPLAIN = "EXPLAIN "
_SURROGATE = re.compile(r"[\ud800-\udfff]")


class Operation(NamedTuple):
    function: Callable[..., None]
    may_fetch: bool

    def task(self, arguments: Mapping[str, Any]) -> Task:
        """Raises if the arguments do not suit the function."""
        wanted = list(inspect.signature(self.function).parameters.values())[2:]
        hints = get_type_hints(self.function)
        for name, value in arguments.items():
            if name not in [parameter.name for parameter in wanted]:
                raise ProgrammingError(f"no such argument: {name}{did_you_mean(name, [p.name for p in wanted])}")
            if not _fits(value, hints[name]):
                raise ProgrammingError(f"{name} must be {self.function.__annotations__[name]}")
            if isinstance(value, str) and _SURROGATE.search(value):
                raise ProgrammingError(f"{name} is not valid Unicode text")
        if missing := [p.name for p in wanted if p.default is p.empty and p.name not in arguments]:
            raise ProgrammingError(f"{missing[0]} is missing")
        return Task(partial(self.function, **arguments))


OPERATIONS: dict[str, Operation] = {}


def _operation(*, may_fetch: bool) -> Callable[[_Function], _Function]:
    def register(function: _Function) -> _Function:
        OPERATIONS[function.__name__] = Operation(function, may_fetch)
        return function

    return register


def _fits(value: object, hint: Any) -> bool:
    if isinstance(hint, UnionType):
        return any(_fits(value, option) for option in get_args(hint))
    if get_origin(hint) is list and isinstance(value, list):
        return all(_fits(item, get_args(hint)[0]) for item in value)
    return hint is Any or type(value) is (get_origin(hint) or hint)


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


@_operation(may_fetch=False)
def page(web: Connection, task: Task, url: str) -> None:
    _show(web, task, views.PAGE, url=web_url(url))


@_operation(may_fetch=False)
def page_similar(web: Connection, task: Task, url: str) -> None:
    similar(web, task, [url])


@_operation(may_fetch=False)
def sites(web: Connection, task: Task) -> None:
    _show(web, task, views.SITES)


@_operation(may_fetch=False)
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


@_operation(may_fetch=False)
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
    found = web.recommend(owner, method, ask_helpers=ask_helpers, listener=task)
    _add(task, "recommendations", found, COLUMNS)


@_operation(may_fetch=False)
def recommendations(web: Connection, task: Task, owner: str = DEFAULT_OWNER) -> None:
    _add(task, "recommendations", web.recommendations(owner), COLUMNS)


@_operation(may_fetch=False)
def feedback(
    web: Connection, task: Task, url: str, action: str, owner: str = DEFAULT_OWNER, folder: list[str] | None = None
) -> None:
    web.feedback(url, action, owner, folder)
