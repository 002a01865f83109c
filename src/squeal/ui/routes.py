"""The operations of the API.

A method that is declared with `route=True` is offered as it is, less its path parameters. An adapter is written only
where a route differs from its method. It takes the task, and calls the task's connection.
"""

from __future__ import annotations

import base64
import io
from typing import Any

from squeal.apps.audit.records import MAX_PAGES, AuditFinding
from squeal.apps.audit.report import render
from squeal.apps.bookmarks import BookmarkFinding, describe_skipped
from squeal.apps.search import SearchResult
from squeal.connection import Connection
from squeal.connection.operation import operations_of
from squeal.errors import DataError, PartialAnswer
from squeal.language.parser import parse_program
from squeal.language.phrases import is_select
from squeal.language.syntax import Source
from squeal.planner.tokens import tokenize
from squeal.store.bookmarks import DEFAULT_OWNER, RECOMMENDED
from squeal.tasks.route import Route
from squeal.tasks.task import Task
from squeal.temporary import temporary_folder
from squeal.ui.adapters import adapter, add_file
from squeal.urls import web_url
from squeal.wording import counted

OPERATIONS = {name: Route.of(operation) for name, operation in operations_of(Connection).items() if operation.route}

_fetching, _local = adapter(OPERATIONS, fetches=True), adapter(OPERATIONS, fetches=False)


@_fetching
def query(task: Task, sql: str, parameters: list[Any] | dict[str, Any] | None = None) -> None:
    statements = parse_program(Source(sql)).statements
    if len(statements) == 1 and not parameters and is_select(tokenize(statements[0].whole.text)):
        task.queries[0] = statements[0].whole.text
    task.web.run(sql, task, parameters or ())


@_fetching
def crawl(
    task: Task,
    url: str,
    topic: str | None = None,
    max_pages: int | None = None,
    scope: str | None = None,
    depth: int | None = None,
) -> None:
    summary = task.web.crawl(url, topic=topic, max_pages=max_pages, scope=scope, depth=depth, listener=task)
    task.add("crawl", ["verdict", "pages"], summary.verdicts.most_common())
    task.notices += [f"the crawl ended: {summary.stopped}"] if summary.stopped else []
    for why, count in summary.skipped.items():
        example = f", such as {summary.examples[why]}" if why in summary.examples else ""
        task.notices.append(f"{counted(count, 'link')} left out ({why}){example}")


@_fetching
def audit(task: Task, url: str, external: bool = True, max_pages: int = MAX_PAGES) -> None:
    done = task.web.audit(url, external=external, max_pages=max_pages, listener=task)
    task.add_records("findings", done.findings, AuditFinding._fields)
    task.add_records("summary", [done], ["site", "pages"])
    add_file(task, "audit.html", render(done))


@_fetching
def check(task: Task, url: str) -> None:
    findings = task.web.check(web_url(url, keep_password=True), fix=True, listener=task).findings  # never a path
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
def export_bookmarks(
    task: Task, owner: str = DEFAULT_OWNER, format: str = "html", recommendations: bool = True
) -> None:
    done = task.web.export_bookmarks(file := io.BytesIO(), owner=owner, format=format, recommendations=recommendations)
    add_file(task, f"bookmarks.{format}", file.getvalue().decode())
    if done.recommendations:
        task.notices.append(f"with {counted(done.recommendations, 'recommendation')} in the folder {RECOMMENDED}")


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
    add_file(task, "repaired.html", file.getvalue().decode())


@_local
def rate_recommendation(
    task: Task, url: str, action: str, owner: str = DEFAULT_OWNER, folder: list[str] | None = None
) -> None:
    task.web.rate_recommendation(url, action, owner=owner, folder=folder)
