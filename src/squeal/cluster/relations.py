"""The relations that a lake offers: those that it has a table for, and every part of a page."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from squeal.cluster.documents import DOCUMENT_COLUMNS
from squeal.cluster.lake import Lake
from squeal.cluster.sql.queries import Translator
from squeal.cluster.sql.values import DECLARED_TYPES, Schema, Translated, Value, unsupported
from squeal.cluster.udfs import FROM_DOCUMENT
from squeal.document import Document
from squeal.engine.catalog import Catalog
from squeal.formats.lake.layout import TABLES
from squeal.planner.signature import Signature
from squeal.relations.relation import Column, Relation

ID_COLUMNS = frozenset({"url_id", "source_url_id", "dest_url_id", "anchor_value_id"})


class LakeCatalog:
    """A catalog with the store's names, but without the relations and the id columns that a lake lacks."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self.schema_of, self.view, self.collations = catalog.schema_of, catalog.view, catalog.collations

    def columns(self, schema: str, name: str) -> tuple[Sequence[str], Sequence[str]]:
        shown, hidden = self._catalog.columns(schema, name)
        return without_ids(shown), hidden

    def relation(self, name: str) -> Signature | None:
        signature = self._catalog.relation(name)
        offered = [one.name for one in self._catalog.relations.values() if one.page_part or one.name in TABLES]
        if signature and name not in offered:
            raise unsupported(f"it has {', '.join(sorted(offered))} and your own tables, but not {name}")
        return signature and replace(signature, columns=tuple(without_ids(signature.columns)))


def without_ids(columns: Iterable[str]) -> list[str]:
    """Leave out id columns, also under the names that SQLite gives to repeats, such as `url_id:1`."""
    return [name for name in columns if name.partition(":")[0] not in ID_COLUMNS]


def schema_of(relation: Relation, wanted: Collection[str]) -> Schema:
    columns = [column for column in relation.columns if column.name in wanted] or relation.columns[:1]
    return {column.name: DECLARED_TYPES[column.type] for column in columns}


def from_documents(wanted: Collection[str]) -> list[str]:
    """Return those of these columns of `page` that a lake does not store, but reads from the page's document."""
    return [name for name in sorted(wanted) if name not in TABLES["page"] and hasattr(Document, name)]


def selected(relation: Relation, wanted: Collection[str], rows: str, translator: Translator) -> Translated:
    """Return the wanted columns of a relation, given the SQL for its rows as the lake has them."""
    schema = schema_of(relation, wanted)
    columns = [column for column in relation.columns if column.name in schema]
    items = [_of_page(relation, one, translator) if relation.name == "page" else f"`{one.name}`" for one in columns]
    return Translated(f"SELECT {', '.join(f'{item} AS c{n}' for n, item in enumerate(items))} FROM ({rows})", schema)


def _of_page(page: Relation, column: Column, translator: Translator) -> str:
    """Return the SQL for a column of `page`. One that the lake does not store is made by its declaration."""
    stored = [one for one in page.columns if one.name in TABLES["page"]]
    if column in stored:
        return column.name
    if from_documents([column.name]):
        return f"{FROM_DOCUMENT}('{column.name}', struct({', '.join(DOCUMENT_COLUMNS)}))"
    if synonym := next((one for one in stored if one.sql == column.sql), None):
        return synonym.name
    row = {one.name: Value(one.name, DECLARED_TYPES[one.type]) for one in stored}
    return translator.expression(column.sql or "", {"w": row}).sql


def bound_rows(lake: Lake, name: str, pages: str) -> str:
    """Return the SQL for the rows of a table that belong to these pages."""
    if name == "page":
        return f"SELECT * FROM {pages}"
    if name == "redirect":
        return f"SELECT h.* FROM {lake.table('redirect')} h SEMI JOIN {pages} p ON p.url = h.url AND p.batch = h.batch"
    return f"""SELECT p.url AS source_url, l.source_url AS final_source_url, l.* EXCEPT (source_url)
        FROM {pages} p JOIN {lake.table("link")} l ON l.source_url = p.final_url WHERE p.verdict = 'ok'"""


def stored_rows(lake: Lake, name: str, only_followed: bool) -> str:
    if name != "link":
        return f"SELECT * FROM {lake.table(name)}"
    sql = f"SELECT source_url, source_url AS final_source_url, l.* EXCEPT (source_url) FROM {lake.table('link')} l"
    others = f"SELECT url FROM {lake.table('page')} ANTI JOIN {lake.table('_followed')} USING (url) WHERE NOT followed"
    return f"{sql} ANTI JOIN ({others}) p ON p.url = l.source_url" if only_followed else sql
