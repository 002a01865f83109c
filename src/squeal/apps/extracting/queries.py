"""Write the query that spreads a relation's JSON objects into typed columns."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from typing import NamedTuple

from squeal.apps.extracting.columns import conversions, file_conversions, holds_dates
from squeal.apps.extracting.data_requests import list_behind_buttons
from squeal.apps.extracting.views import run_query
from squeal.document.plain import JsonDocument
from squeal.document.tables import Table
from squeal.engine.engine import Engine
from squeal.errors import ProgrammingError
from squeal.formats.escaping import printable
from squeal.formats.names import sql_name
from squeal.pages.job import Job
from squeal.planner.tokens import quote_name, quote_text
from squeal.relations.relation import Context
from squeal.wording import distinct

MAX_COLUMNS = 2000  # SQLite's limit
NEXT_PAGE = "there is a next page"


class Source(NamedTuple):
    """The rows of a relation for one page, or for it and the pages after it. SQL calls the relation `r`."""

    relation: str
    url: str
    all_pages: bool
    condition: str
    order: str
    joined: str = ""  # SQL that joins further tables

    def select(self, columns: Sequence[str]) -> str:
        if self.all_pages:
            tables = f"pagination p JOIN {self.relation} r ON r.url = p.page_url"
            url_column, order = "p.url", f"p.page_no, {self.order}"
        else:
            tables, url_column, order = f"{self.relation} r", "r.url", self.order
        selected = ",\n       ".join(columns)
        where = " AND ".join(filter(None, [f"{url_column} = {quote_text(self.url)}", self.condition]))
        return f"SELECT {selected}\nFROM {tables}{self.joined}\nWHERE {where}\nORDER BY {order}"


def typed_query(
    engine: Engine,
    context: Context,
    source: Source,
    json_column: str,
    *,
    for_view: bool,
    with_dates: bool = False,
    table: Table | None = None,
) -> str:
    """Return a query with a column for each key that any row of `source` has in `json_column`.

    A view outlives the page as it is now, so with `for_view` the query reports the loss of a key that all rows have.
    `table` is what `source` gives for its first page, if that is a table.
    """
    (page,) = context.fetch([source.url])
    job, document = context.job, context.document(page)
    assert document
    tell_of_next_page(engine, job, source)
    if source.all_pages and (data_url := list_behind_buttons(context, page, document)):
        job.notice(
            f"the page's scripts loaded a list from {data_url}; if an address like it gives each later page, "
            "count them out: SELECT fields FROM generate_series(1, 20) JOIN record ON url = '...' || value"
        )
    is_from_markup = not isinstance(document, JsonDocument)  # the values of JSON have their types already
    texts: dict[str, list[str]] = {}
    if table and not source.all_pages:  # which spares reading a large file again
        objects = [dict(zip(table.headings, row, strict=True)) for row in table.rows]
    else:
        objects = [json.loads(written) for (written,) in run_query(engine, job, source.select([json_column])).rows]
    for fields in objects:
        for key, text in fields.items():
            texts.setdefault(key, []).extend([text] if text and is_from_markup else [])
    if not texts:  # what is the same in every record is not a field
        job.notice("no fields were found, so each row is given whole")
        return source.select([json_column if table else "r.text"])
    if len(texts) > MAX_COLUMNS:
        raise ProgrammingError(
            f"{source.url} gives {len(texts):,} columns, and a result can have {MAX_COLUMNS:,}; "
            f"query the table {source.relation} for those that you need"
        )
    converted = {key: "parse_date({})" for key in texts if with_dates and holds_dates(texts[key])}
    if table and table.point_is_decimal is not None:
        converted |= file_conversions(texts, table.point_is_decimal, job.notice)
    else:
        converted |= conversions({key: texts[key] for key in texts if key not in converted}, document.lang, job.notice)
    expected = {key for key in texts if for_view and all(key in fields for fields in objects)}
    values = [converted.get(key, "{}").format(_text_of(json_column, key, key in expected)) for key in texts]
    names = map(identifier, distinct(list(texts)))
    return source.select([f"{value} AS {name}" for value, name in zip(values, names, strict=True)])


def tell_of_next_page(engine: Engine, job: Job, source: Source) -> None:
    # `next_page` itself gives the notice for a pager that needs JavaScript.
    if engine.catalog.relation("next_page") is None:  # the user has a table of that name
        return
    found = run_query(engine, job, f"SELECT next_url FROM next_page WHERE url = {quote_text(source.url)}").rows
    if found and not source.all_pages:
        job.notice(f"{NEXT_PAGE}, {found[0][0]}; --all-pages reads it and the rest")
    elif source.all_pages and not found:
        job.notice("no link to a next page was found, so only this page was read")


def _text_of(json_column: str, key: str, is_expected: bool) -> str:
    if not is_expected:
        return f"{json_column} ->> {json_path(key)}"
    # `->` gives SQL's null only for a missing key, so an empty cell causes no notice.
    return f"expect({json_column} -> {json_path(key)}, {quote_text(printable(key))}, r.url) ->> '$'"


def json_path(key: str) -> str:
    """Return the operand of `->>` for a key. SQLite would take some bare keys for paths."""
    if printable(key) != key:  # the query must mean the same after it has been printed
        return quote_text("$." + json.dumps(key))
    return quote_text("$." + json.dumps(key, ensure_ascii=False) if re.search(r'^$|^[$\[]|["\\]', key) else key)


def identifier(name: str) -> str:
    return name if name.isascii() and sql_name(name) == name.lower() else quote_name(name)
