"""The relations that a lake offers, as Spark SQL over its tables."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

from squeal.cluster.lake import Lake
from squeal.cluster.sql.expressions import Translated
from squeal.cluster.sql.values import Schema, Type, unsupported
from squeal.engine.catalog import Catalog
from squeal.planner.signature import Signature
from squeal.relations.relation import Relation

OFFERED = ("page", "link", "redirect", "pagerank")
ID_COLUMNS = frozenset({"url_id", "source_url_id", "dest_url_id", "anchor_value_id"})

_TYPES: dict[str, Type] = {"URL": "url", "TEXT": "text", "INTEGER": "int", "REAL": "real"}
_COMPUTED = {
    "text": "squeal_from_document('text', struct(final_url, contents, headers, is_html, title, lang))",
    "markdown": "squeal_from_document('markdown', struct(final_url, contents, headers, is_html, title, lang))",
    "when": "fetched_at",
    "valid": "CASE verdict WHEN 'ok' THEN 'y' WHEN 'too_big' THEN 'b' ELSE 'n' END",
}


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
        if signature and name not in OFFERED:
            raise unsupported(f"it has {', '.join(OFFERED)} and your own tables, but not {name}")
        return signature and replace(signature, columns=tuple(without_ids(signature.columns)))


def without_ids(columns: Iterable[str]) -> list[str]:
    """Leave out id columns, also under the names that SQLite gives to repeats, such as `url_id:1`."""
    return [name for name in columns if name.partition(":")[0] not in ID_COLUMNS]


def selected(relation: Relation, wanted: frozenset[str], rows: str) -> Translated:
    columns = [column for column in relation.columns if column.name in wanted] or relation.columns[:1]
    schema: Schema = {column.name: _TYPES[column.type] for column in columns}
    items = ", ".join(f"{_COMPUTED.get(name, name)} AS c{number}" for number, name in enumerate(schema))
    return Translated(f"SELECT {items} FROM ({rows})", schema)


def bound_rows(lake: Lake, name: str, pages: str) -> str:
    """Return the SQL for the rows of a relation that belong to these pages."""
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
