"""The full-text index. Documents never change, so it only has to take in those that are new since last time."""

from __future__ import annotations

import re

from squeal.mining.terms import UNSPACED
from squeal.store.bodies import load_document
from squeal.store.database import Store

_BATCH = 200  # documents in a transaction

_UNSPACED = re.compile(f"[{UNSPACED}]")


def spaced(text: str) -> str:
    """Each character of such a script becomes a word, so that a word of any length is found as a phrase."""
    return text if text.isascii() else _UNSPACED.sub(r" \g<0> ", text)


def phrase(term: str) -> str:
    return '"' + spaced(term).replace('"', '""') + '"'


def unindexed(store: Store) -> int:
    return int(store.value("SELECT count(*) FROM squeal_document WHERE id > ?", (_indexed_until(store),)))


def index_next_batch(store: Store) -> int:
    """Returns how many documents that was."""
    from squeal.document.text import page_text

    after = _indexed_until(store)
    rows = []
    for document_id, title in store.rows("SELECT id, title FROM squeal_document WHERE id > ? LIMIT ?", (after, _BATCH)):
        _, body, encoding, is_html = load_document(store, document_id)
        rows.append((document_id, spaced(title or ""), spaced(page_text(body, encoding, is_html) if encoding else "")))
    with store.writing():
        if rows and _indexed_until(store) == after:  # or another process has done it meanwhile
            store.db.executemany("INSERT INTO squeal_page_words (rowid, title, text) VALUES (?, ?, ?)", rows)
            anchors = store.rows(
                "INSERT OR IGNORE INTO squeal_anchor (dest_id, anchor_id) SELECT DISTINCT dest_id, anchor_id "
                "FROM squeal_link WHERE document_id > ? AND document_id <= ? "
                "RETURNING id, (SELECT text FROM squeal_string WHERE squeal_string.id = anchor_id)",
                (after, rows[-1][0]),
            )
            words = [(anchor_id, spaced(text)) for anchor_id, text in anchors if text]
            store.db.executemany("INSERT INTO squeal_anchor_words (rowid, text) VALUES (?, ?)", words)
            store.rows("REPLACE INTO squeal_derived VALUES ('search index', ?)", (rows[-1][0],))
    return len(rows)


def _indexed_until(store: Store) -> int:
    return int(store.value("SELECT state FROM squeal_derived WHERE name = 'search index'") or 0)
