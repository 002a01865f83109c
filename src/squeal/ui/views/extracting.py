"""The Extract screen. A view shows the stored first page, and an operation follows the pager or saves a view."""

from __future__ import annotations

from typing import Any

from squeal.apps.extracting import Extracted, PageTable
from squeal.apps.extracting.queries import NEXT_PAGE
from squeal.document.article import ExtractedArticle
from squeal.document.picking import Field
from squeal.errors import ProgrammingError
from squeal.tasks.task import Task
from squeal.ui.adapters import fetching_view, view


@view
def records(task: Task, url: str) -> None:
    _add_first_page(task, "records", url, task.web.extract(url, listener=task))


@view
def tables(task: Task, url: str, table: int | None = None) -> None:
    found = task.web.page_tables(url, listener=task)
    task.notices = [notice for notice in task.notices if "squeal extract" not in notice]  # its card is above
    is_shown = table is not None or any(one.is_main for one in found)
    rows = task.web.table(url, table, listener=task) if is_shown else Extracted([], [], "")
    _add_first_page(task, "table", url, rows)
    task.add("choices", PageTable._fields, found)


@view
def article(task: Task, url: str) -> None:
    task.add("article", ExtractedArticle._fields, [task.web.article(url, listener=task)])


@view
def fields_at(task: Task, url: str, element: int, records: str | None = None, may_find_list: bool = True) -> None:
    found = task.web.fields_at(url, element, records, may_find_list)
    task.add("fields", [*Field._fields, "records"], [(*field, found.records) for field in found.fields])


@view
def picked(task: Task, url: str, fields: list[Any], records: str | None = None) -> None:
    chosen = list(map(_field, fields))
    _add_first_page(task, "picked", url, task.web.picked(url, records, chosen, listener=task))
    numbers = task.web.elements_of(url, records, chosen)
    task.add("elements", ["numbers"], [(" ".join(map(str, found)),) for found in numbers])


@fetching_view
def pick(
    task: Task,
    url: str,
    fields: list[Any],
    records: str | None = None,
    all_pages: bool = False,
    save: str | None = None,
) -> None:
    found = task.web.picked(url, records, list(map(_field, fields)), all_pages=all_pages, save=save, listener=task)
    task.add("picked", found.columns, found.rows, found.sql)


def _add_first_page(task: Task, name: str, url: str, found: Extracted) -> None:
    task.add(name, found.columns, found.rows, found.sql)
    following = task.web.next_page(url, listener=task) if found.rows else None
    task.add("next_page", ["url"], [(following,)] if following else [])
    task.notices = [notice for notice in task.notices if not notice.startswith(NEXT_PAGE)]  # a button says it


def _field(given: Any) -> Field:
    match given:
        case {"name": str(name), "selector": str(selector), "attribute": str() | None as attribute} if name:
            return Field(name, selector, attribute, bool(given.get("is_of_page")), bool(given.get("is_text")))
    raise ProgrammingError("each column needs a name, a selector and an attribute or null")
