"""The rows of a costly part of a page, such as its sections, by way of the store.

Each column is kept apart, so a statement works out only those that it reads and that no earlier one has.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial
from typing import Any

from squeal.document import Document
from squeal.relations.relation import Context, Rows
from squeal.store.parts import KeptParts, Parts
from squeal.store.visits import Page

_COUNT = "*"  # the number of rows


def kept_rows(
    context: Context,
    relation: str,
    read: Callable[..., Rows],
    columns: Sequence[str],
    wanted: Collection[str],
    pages: Iterable[Page],
) -> Iterator[tuple[Page, Rows]]:
    """Yield each page that has a document with its rows, in which the `columns` that are not `wanted` are null."""
    job, readable = context.job, [(page, page.document_id) for page in pages if page.document_id]
    names = [_COUNT, *(name for name in columns if name in wanted)]
    parts = Parts(relation, names, partial(_by_column, read, columns))
    with closing(KeptParts(context.store, job, parts, context.documents.get)) as kept:
        kept.expect(document_id for _, document_id in readable)
        for page, document_id in readable:
            job.check_cancelled()
            if values := kept.get(document_id):
                count = values[_COUNT]
                yield page, zip(*(values.get(name, [None] * count) for name in columns), strict=True)


def _by_column(
    read: Callable[..., Rows], columns: Sequence[str], document: Document, names: Collection[str]
) -> dict[str, Any]:
    rows = list(read(document, columns=names))
    values = {name: [row[place] for row in rows] for place, name in enumerate(columns)}
    return {name: len(rows) if name == _COUNT else values[name] for name in names}
