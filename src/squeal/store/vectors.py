"""Embeddings, saved by the model and the text that they were made from, so that a text is embedded only once."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from squeal.errors import OperationalError
from squeal.store.database import SHORT_BUSY_TIMEOUT, Store, as_json


def digest(text: str) -> int:
    """Return the 64-bit number under which a text's vectors are saved."""
    import hashlib

    return int.from_bytes(hashlib.sha256(text.encode(errors="replace")).digest()[:8], signed=True)


def saved(store: Store, model_id: int, digests: Iterable[int]) -> dict[int, bytes]:
    sql = "SELECT digest, vector FROM json_each(?) CROSS JOIN squeal_vector ON model_id = ? AND digest = value"
    return dict(store.db.execute(sql, (as_json(digests), model_id)))


def saved_after(store: Store, model_id: int, last_id: int) -> Iterator[tuple[int, int, bytes]]:
    """Yield the id, the digest and the vector of each one that was saved after the one with this id, in order."""
    sql = "SELECT id, digest, vector FROM squeal_vector WHERE id > ? AND +model_id = ? ORDER BY id"
    return store.db.execute(sql, (last_id, model_id))


def save(store: Store, model_id: int, rows: Sequence[tuple[int, int | None, bytes]]) -> None:
    """Save (digest, document id, vector) rows whose documents exist, unless the store is busy or read-only."""
    if kept := [(model_id, *row) for row in rows if row[1] is not None]:
        with suppress(OperationalError), store.writing(SHORT_BUSY_TIMEOUT):
            store.db.executemany(
                "INSERT OR IGNORE INTO squeal_vector (model_id, digest, document_id, vector) "
                "SELECT ?1, ?2, id, ?4 FROM squeal_document WHERE id = ?3",
                kept,
            )
