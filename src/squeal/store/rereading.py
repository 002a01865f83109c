"""Read again the bodies that were stored before their type had a reader, so that they gain a title, links and text.

A migration lists the candidates, as rows of `squeal_extract` with no value. Each is dealt with in a transaction of its
own, so the work goes on from where it was interrupted.
"""

from __future__ import annotations

from contextlib import suppress

from squeal.errors import OperationalError
from squeal.store.bodies import load_documents
from squeal.store.database import Store
from squeal.store.writer import Writer

_WAITING = "SELECT document_id FROM squeal_extract WHERE zstd IS NULL"


def read_again(store: Store) -> None:
    if store.is_read_only:
        return
    with suppress(OperationalError):  # another process is writing, or a worker was stopped: try next time
        for document_id, document in load_documents(store, [row[0] for row in store.rows(_WAITING)]):
            read = type(document)(document.url, document.body)  # without the title that was stored
            extract = read.extract  # which is slow, so it comes before the lock
            with store.writing():
                is_ours = store.rows(
                    "DELETE FROM squeal_extract WHERE document_id = ? AND zstd IS NULL RETURNING 1", (document_id,)
                )
                if is_ours and extract:
                    Writer(store).complete(document_id, read)
