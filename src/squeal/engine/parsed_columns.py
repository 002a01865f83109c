"""The columns, such as `page.text`, that are read from a page only when SQLite reaches its row.

So a filter or a LIMIT spares the others. Once a statement has asked for many, the rows that it will come to are read
ahead on every core.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any

import apsw

from squeal.errors import DataError
from squeal.planner.steps import Filter, Use
from squeal.planner.tokens import quote_name
from squeal.relations.relation import Column, Context, Relation
from squeal.store.database import Row
from squeal.store.hiding import is_hidden
from squeal.store.parts import FEWEST_KEPT, KeptParts, Parts, attributes

KEPT_COLUMNS = ("text", "markdown")  # parts of a `Document`, which SQL reads as `squeal_text(document_id)`


class ParsedColumns:
    """The values of those columns in one statement."""

    def __init__(self, context: Context, select: Callable[[str], list[Row]]) -> None:
        self._context, self._select = context, select
        self._kept: dict[str, KeptParts] = {}
        self._document_queries: defaultdict[str, list[str]] = defaultdict(list)
        self._next_look_ahead: defaultdict[str, int] = defaultdict(lambda: FEWEST_KEPT)
        self.get = lru_cache(2)(self._get)  # a row's value is often both tested and shown

    def expect(self, relation: Relation, use: Use, rows: str, condition: Filter) -> None:
        """Take note that a use may need its parsed columns for those of its `rows` that meet the condition."""
        read = {reading for name, reading in relation.parsed_columns.items() if name in use.columns}
        for part, document_sql in (reading for reading in read if reading[0] in KEPT_COLUMNS):
            with_id = replace(relation, columns=[*relation.columns, Column("squeal_id", "INTEGER", "", document_sql)])
            source = f"({with_id.rows_sql(rows, {'squeal_id', *condition.columns})}) AS {quote_name(use.alias)}"
            sql = f"SELECT squeal_id FROM {source} WHERE squeal_id NOT NULL AND {condition.sql}"
            self._document_queries[part].append(sql)

    def close(self) -> None:
        while self._kept:
            self._kept.popitem()[1].close()

    def _get(self, part: str, document_id: int | None) -> Any:
        store, job, documents = self._context.store, self._context.job, self._context.documents
        if not document_id or is_hidden(store, document_id):
            return None
        if part not in self._kept:
            self._kept[part] = KeptParts(store, job, Parts("page", [part], attributes, part != "text"), documents.get)
        kept = self._kept[part]
        # Under a LIMIT the rows come a batch at a time, so look again, but ever more rarely.
        if kept.misses >= self._next_look_ahead[part] and not kept.is_expected(document_id):
            self._next_look_ahead[part] = 2 * kept.misses
            with suppress(apsw.SQLError, DataError):  # a filter may fail on a row that the statement never reaches
                kept.expect(row[0] for sql in self._document_queries[part] for row in self._select(sql))
        return (kept.get(document_id) or {}).get(part)
