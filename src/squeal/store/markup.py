"""The markup facts of stored HTML documents. The writer keeps them; those of an older store are read when needed."""

from __future__ import annotations

import json
from collections.abc import Iterable
from contextlib import suppress

from squeal.document.base import Markup
from squeal.errors import OperationalError
from squeal.store.database import SHORT_BUSY_TIMEOUT, Store, as_json
from squeal.store.parallel import Progress, read_documents

_KEPT = """SELECT d.id, m.value FROM json_each(?) wanted CROSS JOIN squeal_document d ON d.id = wanted.value
    LEFT JOIN squeal_markup m ON m.document_id = d.id WHERE d.is_html"""
_KEEP = "REPLACE INTO squeal_markup SELECT id, ?2 FROM squeal_document WHERE id = ?1"


def keep(store: Store, document_id: int, markup: Markup) -> None:
    """Store a document's markup, unless the document has been pruned. The caller holds the write lock."""
    store.rows(_KEEP, (document_id, json.dumps(markup)))


def markup_of(store: Store, document_ids: Iterable[int | None], job: Progress) -> dict[int, Markup]:
    """Return the markup of those documents that are HTML."""
    kept = store.rows(_KEPT, (as_json(set(document_ids)),))
    tasks = [(document_id,) for document_id, value in kept if not value]
    found = read_documents(store, job, lambda document: document.facts.markup, tasks)
    read = {tasks[place][0]: markup for place, markup in found if markup}
    if read:
        with suppress(OperationalError), store.writing(SHORT_BUSY_TIMEOUT):  # it only saves time
            for document_id, markup in read.items():
                keep(store, document_id, markup)
    return read | {document_id: Markup(*json.loads(value)) for document_id, value in kept if value}
