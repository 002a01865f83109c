"""Write the query for a page's main list."""

from __future__ import annotations

from squeal.apps.extracting.queries import Source, typed_query
from squeal.apps.extracting.views import require_relations, run_query
from squeal.engine.engine import Engine
from squeal.planner.tokens import quote_text
from squeal.relations.relation import Context


def records_query(
    engine: Engine, context: Context, url: str, selector: str | None, all_pages: bool, for_view: bool
) -> str | None:
    """Return the query for the list, or None if there is none; `record` has then said so."""
    require_relations(engine, "record", *(("aligned_record", "pagination") if all_pages else ()))
    given = "" if selector is None else f" AND selector = {quote_text(selector)}"
    first = f"SELECT selector FROM record WHERE url = {quote_text(url)}{given} LIMIT 1"
    if not (found := run_query(engine, context.job, first).rows):
        return None
    # The first page's selector is kept for the others, since a last page may be too short to show a list by itself.
    relation, condition = "record", f"r.selector = {quote_text(found[0][0])}"
    if all_pages:
        relation, condition = "aligned_record", f"r.first_url = p.url AND {condition}"
    source = Source(relation, url, all_pages, condition, "r.position")
    return typed_query(engine, context, source, "r.fields", for_view=for_view, with_dates=True)
