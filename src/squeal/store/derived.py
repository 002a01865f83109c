"""Results that are costly to work out, saved in the store: for all pages until they change, or for one document.

Saving is best effort, so that a reader neither waits for a writer nor fails on a read-only store.
"""

from __future__ import annotations

from array import array
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from typing import TYPE_CHECKING, Any, Protocol

from squeal.errors import OperationalError
from squeal.store.database import SHORT_BUSY_TIMEOUT, Store, as_json
from squeal.store.hiding import has_hidden_pages
from squeal.store.parallel import Progress, read_documents
from squeal.store.visits import GoodPage

if TYPE_CHECKING:
    from squeal.document import Document
    from squeal.store.corpus import Corpus

_BATCH = 500  # documents in a transaction
_SMALL_CACHE = 32 * 1024  # kB
_SAVED_RESULTS = 20  # the latest, since each set of start pages has a PageRank of its own


class ReadingJob(Progress, Protocol):
    """What the corpus, and the methods that work on one, need of a job."""

    @property
    def read_time(self) -> int: ...

    def notice(self, text: str) -> None: ...


def use_temporary_copies(store: Store, *tables: str) -> bool:
    """In a read-only store, hide these tables behind empty temporary ones, and return whether that was done now.

    An index can then be built, for as long as the connection lasts.
    """
    if not store.is_read_only or store.db.table_exists("temp", tables[0]):
        return False
    for table in tables:
        sql = store.value("SELECT sql FROM main.sqlite_schema WHERE name = ?", (table,))
        store.rows(sql.replace(table, f"temp.{table}", 1))
    return True


@contextmanager
def small_cache(store: Store) -> Iterator[None]:
    """Shrink SQLite's cache inside the block. Work on all the pages would fill it with what is read only once."""
    usual = store.value("PRAGMA cache_size")
    store.rows(f"PRAGMA cache_size = -{_SMALL_CACHE}")
    try:
        yield
    finally:
        store.rows(f"PRAGMA cache_size = {usual}")


def generation(store: Store) -> int:
    """Return a number that rises whenever the stored pages change. Whatever was made at another one is stale.

    A connection from which some pages are hidden has negative numbers, and so shares no results with the others.
    """
    number = int(store.value("SELECT state FROM squeal_derived WHERE name = 'generation'") or 0)
    return ~number if has_hidden_pages(store) else number


def advance_generation(store: Store) -> None:
    """Raise the generation. The step is random, or the change after a rollback would take the same number again."""
    store.rows(
        "INSERT INTO squeal_derived VALUES ('generation', 1 + (random() & 0xFFFFFF)) "
        "ON CONFLICT DO UPDATE SET state = state + excluded.state"
    )


def saved_columns(
    corpus: Corpus, name: str, types: str, make_rows: Callable[[], Iterable[Sequence[float]]]
) -> list[Sequence[Any]]:
    """Return the columns of `make_rows()`. `types` has `q` for each column of integers, and `d` for each of reals.

    As plain arrays they are written in a moment and read without numpy, however many pages there are.
    """
    store, key = corpus.store, (name, corpus.generation, corpus.read_time)
    packed = store.value("SELECT columns FROM squeal_result WHERE (name, generation, horizon) = (?, ?, ?)", key)
    if packed is None:
        rows = list(make_rows())
        packed = packed_columns(([row[n] for row in rows] for n in range(len(types))), types)
        with suppress(OperationalError), store.writing(SHORT_BUSY_TIMEOUT):
            store.rows("REPLACE INTO squeal_result VALUES (?, ?, ?, ?)", (*key, packed))
            store.rows(
                "DELETE FROM squeal_result WHERE generation < ? OR rowid <= last_insert_rowid() - ?",
                (corpus.generation, _SAVED_RESULTS),
            )
    return unpacked_columns(packed, types)


def packed_columns(columns: Iterable[Sequence[Any]], types: str) -> bytes:
    return b"".join(array(code, column).tobytes() for code, column in zip(types, columns, strict=True))


def unpacked_columns(packed: bytes, types: str) -> list[Sequence[Any]]:
    size = len(packed) // len(types)
    return [array(code, packed[n * size : (n + 1) * size]) for n, code in enumerate(types)]


def saved_per_document(
    corpus: Corpus, table: str, pages: Sequence[GoodPage], read: Callable[[Document], Any]
) -> dict[int, Any]:
    """Return what `read` makes of each page that has text, by document id. A document is read only once."""
    store, document_ids = corpus.store, sorted({page.document_id for page in pages})
    values = saved_values(store, table, document_ids)
    tasks = [(document_id,) for document_id in document_ids if document_id not in values]
    results = read_documents(store, corpus.job, lambda one: [read(one)] if one.has_text else [], tasks)
    found = ((tasks[place][0], value) for place, result in results for value in result)
    while new := list(islice(found, _BATCH)):
        values.update(new)
        save_values(store, [table], {document_id: [value] for document_id, value in new})
    return values


def saved_values(store: Store, table: str, document_ids: Iterable[int]) -> dict[int, Any]:
    """Return the values that a table has for these documents."""
    select = f"SELECT document_id, value FROM {table} WHERE document_id IN (SELECT value FROM json_each(?))"
    return dict(store.db.execute(select, (as_json(document_ids),)))


def without_values(store: Store, table: str, document_ids: Iterable[int]) -> list[int]:
    select = f"SELECT value FROM json_each(?) WHERE value NOT IN (SELECT document_id FROM {table})"
    return [document_id for (document_id,) in store.db.execute(select, (as_json(document_ids),))]


def save_values(store: Store, tables: Sequence[str], values: Mapping[int, Sequence[Any]]) -> bool:
    """Save each document's value for each table, and return whether that could be done."""
    try:
        with store.writing(SHORT_BUSY_TIMEOUT):
            for column, table in enumerate(tables):
                rows = [(document_id, own[column]) for document_id, own in values.items()]
                # The document may have been pruned meanwhile.
                store.db.executemany(f"REPLACE INTO {table} SELECT id, ?2 FROM squeal_document WHERE id = ?1", rows)
    except OperationalError:
        return False
    return True
