"""Embeddings, saved by the model and the text that they were made from, so that a text is embedded only once."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

from squeal.errors import OperationalError
from squeal.store.database import BUSY_TIMEOUT, SHORT_BUSY_TIMEOUT, Store, as_json


def digest(text: str) -> int:
    """Return the 64-bit number under which a text's vectors are saved."""
    import hashlib

    return int.from_bytes(hashlib.sha256(text.encode(errors="replace")).digest()[:8], signed=True)


def saved(store: Store, model_id: int, digests: Iterable[int]) -> dict[int, bytes]:
    sql = "SELECT digest, vector FROM json_each(?) CROSS JOIN squeal_vector ON model_id = ? AND digest = value"
    return dict(store.db.execute(sql, (as_json(digests), model_id)))


def last_id(store: Store) -> int:
    """Return a number that changes whenever a vector is saved."""
    return int(store.value("SELECT max(id) FROM squeal_vector") or 0)


def reassign_to_newest(store: Store, digests: Mapping[int, Iterable[int]]) -> None:
    """Hand the vectors of texts over to newer documents that have them too, so that they outlive the old versions."""
    if not store.is_read_only:
        store.db.executemany(
            "UPDATE squeal_vector SET document_id = ?1 "
            "WHERE digest IN (SELECT value FROM json_each(?2)) AND +document_id < ?1",
            [(document_id, as_json(own)) for document_id, own in digests.items()],
        )


def save(store: Store, model_id: int, rows: Sequence[tuple[int, int | None, bytes]], *, must: bool) -> None:
    """Save the (digest, document id, vector) rows whose documents exist. Unless it `must`, it waits for no writer."""
    if kept := [(model_id, *row) for row in rows if row[1] is not None]:
        ignored = () if must else (OperationalError,)
        with suppress(*ignored), store.writing(BUSY_TIMEOUT if must else SHORT_BUSY_TIMEOUT):
            store.db.executemany(
                "INSERT OR IGNORE INTO squeal_vector (model_id, digest, document_id, vector) "
                "SELECT ?1, ?2, id, ?4 FROM squeal_document WHERE id = ?3",
                kept,
            )
