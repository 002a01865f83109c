"""Choose a page's table, find it again on the pages that follow, and write the query for it."""

from __future__ import annotations

from collections.abc import Sequence

from squeal.apps.extracting import PageTable
from squeal.apps.extracting.queries import Source, typed_query
from squeal.apps.extracting.views import require_relations, run_query
from squeal.document.problems import Kind
from squeal.document.tables import Table, main_table
from squeal.engine.engine import Engine
from squeal.errors import ProgrammingError
from squeal.planner.tokens import quote_text
from squeal.relations import unusable
from squeal.relations.relation import Context
from squeal.relations.table_row import as_json
from squeal.wording import counted


def list_tables(context: Context, url: str) -> list[PageTable]:
    tables = _tables_at(context, url)
    main = main_table(tables)
    return [PageTable(one.number, one is main, len(one.rows), one.caption, ", ".join(one.headings)) for one in tables]


def table_query(
    engine: Engine, context: Context, url: str, choice: int | str | None, all_pages: bool, for_view: bool
) -> str | None:
    """Return the query for the chosen table or else the main one, or None, with a notice, if there is none."""
    require_relations(engine, "table_row", *(["pagination"] if all_pages else []))
    if not (tables := _tables_at(context, url)):
        return None
    if not (table := main_table(tables) if choice is None else _chosen(tables, choice)):
        context.job.report_page(url, "its tables seem to be for layout; --list shows them, and --table takes one")
        return None
    if choice is None and (others := sum(other.weight > 0 for other in tables) - 1):
        context.job.notice(f"this is table {table.number}; --list shows it and {counted(others, 'other')} with data")
    condition = _on_all_pages(engine, context, url, table) if all_pages else f"r.table_no = {table.number}"
    order = "r.row_no" if condition.startswith("r.table_no") else "r.table_no, r.row_no"
    source = Source("table_row", url, all_pages, condition, order)
    return typed_query(engine, context, source, "r.cells", for_view=for_view, table=table)


def _tables_at(context: Context, url: str) -> list[Table]:
    """Return the tables of a page, or report why it has none."""
    pages = context.fetch([url])
    unusable.report_failures(context.job, pages)
    unusable.report_shells(context.job, context.store, pages)
    unusable.report_types(context.job, context.store, pages, ["cells"], "tables")
    if not (document := context.document(*pages)) or not document.has("cells"):
        return []
    causes: list[str] = []
    document.warn = lambda cause, kind=Kind.OTHER: causes.append(cause)
    if not (tables := document.tables()) and not causes:
        causes.append("no table with rows was found; squeal extract reads lists")
    for cause in causes:
        context.job.report_page(document.url, cause)
    return tables


def _chosen(tables: Sequence[Table], choice: int | str) -> Table:
    """Return the table with this number or caption, or the largest that has these words in its caption or headings."""
    wanted = str(choice).casefold()
    numbered = [table for table in tables if str(table.number) == wanted]
    named = [table for table in tables if table.caption and table.caption.strip().casefold() == wanted]
    found = (
        numbered
        or named
        or [
            table
            for table in tables
            if isinstance(choice, str)
            and (len(wanted) > 3 or not wanted.isdecimal())  # a year is a word
            and any(wanted in name.casefold() for name in (table.caption or "", *table.headings))
        ]
    )
    if not found:
        raise ProgrammingError(f"the page has no table {choice!r}; --list shows its {counted(len(tables), 'table')}")
    return max(found, key=lambda table: table.weight)


def _on_all_pages(engine: Engine, context: Context, url: str, first: Table) -> str:
    """Return the condition that picks, on each page, the table that continues `first`."""
    pages = run_query(engine, context.job, f"SELECT page_url FROM pagination WHERE url = {quote_text(url)}").rows
    headings, has_same_number = {as_json(first.headings): None}, True
    for page_url in (page_url for (page_url,) in pages if page_url != url):
        tables = _tables_at(context, page_url)
        if table := _continuation(first, tables):
            headings[as_json(table.headings)] = None
        elif tables:
            context.job.report_page(page_url, "it has no table with the columns of the first page's")
        has_same_number &= table is next((other for other in tables if other.number == first.number), None)
    if has_same_number:
        return f"r.table_no = {first.number}"
    return f"r.headings IN ({', '.join(map(quote_text, headings))})"


def _continuation(first: Table, tables: Sequence[Table]) -> Table | None:
    """Return the table whose headings are most like those of `first`, if at least half of them are the same."""

    def likeness(table: Table) -> float:
        return len({*first.headings} & {*table.headings}) / len({*first.headings, *table.headings})

    alike = (table for table in tables if likeness(table) >= 0.5)
    return max(alike, key=lambda table: (likeness(table), table.number == first.number, table.weight), default=None)
