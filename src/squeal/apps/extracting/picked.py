"""Write the query for columns that the user picked out of a page."""

from __future__ import annotations

from collections.abc import Sequence

from squeal.apps.extracting.columns import conversions, holds_dates
from squeal.apps.extracting.queries import Source, identifier, tell_of_next_page
from squeal.apps.extracting.views import require_relations, run_query
from squeal.document.picking import Field
from squeal.engine.engine import Engine
from squeal.errors import ProgrammingError
from squeal.planner.tokens import quote_text
from squeal.relations.relation import Context
from squeal.wording import distinct


def picked_query(
    engine: Engine,
    context: Context,
    url: str,
    records: str | None,
    fields: Sequence[Field],
    all_pages: bool,
    for_view: bool,
) -> str:
    """Return a query with a row for each of the `records`, or else for the page, and a typed column for each field."""
    if not fields:
        raise ProgrammingError("pick at least one column")
    require_relations(engine, "record", *(["pagination"] * all_pages))
    job, names = context.job, distinct([field.name for field in fields])
    document = context.document(*context.fetch([url]))
    if records is None:
        source, page, each = Source("page", url, all_pages, "", "r.url"), "r", "r.contents"
    else:
        joined = "\nJOIN page whole ON whole.url = r.url" * any(one.is_of_page or one.attribute for one in fields)
        source = Source("record", url, all_pages, f"r.selector = {quote_text(records)}", "r.position", joined)
        page, each = "whole", "r.html"
    base = f"{page}.final_url"
    if document and document.select("base[href]"):
        base = f"coalesce(url(css({page}.contents, 'base[href]', 'href'), {base}), {base})"
    values = [_value(field, f"{page}.contents" if field.is_of_page else each, base) for field in fields]
    tell_of_next_page(engine, job, source)
    rows = run_query(engine, job, source.select(values)).rows
    texts = {name: [row[place] for row in rows if row[place]] for place, name in enumerate(names)}
    typed = [name for name, field in zip(names, fields, strict=True) if not field.is_text]
    converted = {name: "parse_date({})" for name in typed if holds_dates(texts[name])}
    others = {name: texts[name] for name in typed if name not in converted}
    converted |= conversions(others, document.lang if document else None, job.notice)
    columns = []
    for name, value in zip(names, values, strict=True):
        if for_view and rows and len(texts[name]) == len(rows):  # a view outlives the page as it is now
            value = f"expect({value}, {quote_text(name)}, r.url)"
        columns.append(f"{converted.get(name, '{}').format(value)} AS {identifier(name)}")
    return source.select(columns)


def _value(field: Field, html: str, base: str) -> str:
    if field.attribute is None:
        return f"css({html}, {quote_text(field.selector)})"
    return f"url(css({html}, {quote_text(field.selector)}, {quote_text(field.attribute)}), {base})"
