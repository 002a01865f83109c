"""The full-text index (SQLite's FTS5) of page titles, page text and anchor text.

Documents never change, so an update only takes in those that are new. A `query` here is in FTS5's syntax: build it
from `phrase`, and write `title : ...` to search one column of the pages. The others are `text`, which is a page's main
text, and `frame`, which is the rest.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from itertools import islice
from typing import NamedTuple

from squeal.document import Document
from squeal.mining.terms import UNSPACED
from squeal.store.database import Row, Store, as_json
from squeal.store.derived import ReadingJob, use_temporary_copies
from squeal.store.parallel import read_documents
from squeal.store.visits import NOW, as_of, is_shareable, landed_as_of

_BATCH = 200  # documents in a transaction
_BM25 = "bm25(squeal_page_words, 5)"  # a title's word counts five times: chosen by judgement, not tuned
_INSERT = "REPLACE INTO squeal_page_words (rowid, title, text, frame) VALUES (?, ?, ?, ?)"
_UNSPACED = re.compile(f"[{UNSPACED}]")

# In every read, ?1 is what is sought and ?2 is the read time.
_CURRENT = landed_as_of("?2")
_PAGES = f"squeal_page_words(?1) CROSS JOIN squeal_visit v ON v.document_id = squeal_page_words.rowid AND {_CURRENT}"
_DESCRIBED = "CROSS JOIN squeal_document d ON d.id = v.document_id CROSS JOIN squeal_string s ON s.id = v.url_id"
_LINKS = f"""squeal_anchor_words(?1) CROSS JOIN squeal_anchor a ON a.id = squeal_anchor_words.rowid
CROSS JOIN squeal_link l ON l.dest_id = a.dest_id AND l.anchor_id = a.anchor_id
CROSS JOIN squeal_visit v ON v.document_id = l.document_id AND {_CURRENT}"""


class MatchedPage(NamedTuple):
    url: str
    title: str | None


class MatchedLink(NamedTuple):
    source_url: str
    dest_url: str
    anchor: str
    source_title: str  # empty if the page has none


class IndexablePage(NamedTuple):
    """A page that does not say noindex."""

    url: str
    url_id: int
    document_id: int | None  # None for a page that is known only from links to it
    title: str | None
    lang: str | None


def spaced(text: str) -> str:
    """Index a script without spaces by character unigrams, so that a word of any length is found as a phrase."""
    return text if text.isascii() else _UNSPACED.sub(r" \g<0> ", text)


def phrase(term: str) -> str:
    """Quote a word or phrase for a query."""
    return '"' + spaced(term).replace('"', '""') + '"'


def matching_pages(store: Store, read_time: int, query: str, best: int | None = None) -> list[MatchedPage]:
    """Return all the pages that match, or only the `best` few by BM25."""
    order = "" if best is None else f"ORDER BY bm25(squeal_page_words), s.text LIMIT {best:d}"
    rows = store.rows(f"SELECT s.text, d.title FROM {_PAGES} {_DESCRIBED} {order}", (query, read_time))
    return list(map(MatchedPage._make, rows))


def matching_bookmarks(store: Store, owner: str, query: str) -> dict[str, int]:
    """Return the bookmarked URLs of which any stored version matches, each with the latest such document."""
    sql = """SELECT b.url, max(v.document_id) FROM squeal_page_words(?)
        CROSS JOIN squeal_visit v ON v.document_id = squeal_page_words.rowid
        CROSS JOIN squeal_string s ON s.id = v.url_id CROSS JOIN squeal_bookmark b ON b.url = s.text AND b.owner = ?
        GROUP BY 1"""
    return dict(store.rows(sql, (f"{{title text}} : ({query})", owner)))


def matching_links(store: Store, read_time: int, query: str) -> list[MatchedLink]:
    """Return the distinct links whose anchors match."""
    sql = f"""SELECT DISTINCT s.text, dest.text, anchor.text, coalesce(d.title, '') FROM {_LINKS} {_DESCRIBED}
        CROSS JOIN squeal_string dest ON dest.id = a.dest_id
        CROSS JOIN squeal_string anchor ON anchor.id = a.anchor_id"""
    return list(map(MatchedLink._make, store.rows(sql, (query, read_time))))


def indexable_matches(store: Store, query: str) -> list[IndexablePage]:
    """Return the good pages of the present that match and that peers may hear of, best first by BM25."""
    sql = f"""SELECT s.text, s.id, d.id, d.title, d.lang FROM {_PAGES} {_DESCRIBED}
        WHERE v.verdict = 'ok' AND {is_shareable("d")} ORDER BY {_BM25}"""
    return list(map(IndexablePage._make, store.rows(sql, (query, NOW))))


def indexable_pages(store: Store, read_time: int, url_ids: Collection[int]) -> list[IndexablePage]:
    """Describe these URLs, stored or not, except for those whose pages say noindex."""
    sql = f"""SELECT s.text, s.id, d.id, d.title, d.lang FROM json_each(?1) CROSS JOIN squeal_string s ON s.id = value
        LEFT JOIN squeal_visit v ON v.url_id = s.id AND {as_of("?2")}
        LEFT JOIN squeal_document d ON d.id = v.document_id WHERE d.noindex IS NOT 1"""
    return list(map(IndexablePage._make, store.rows(sql, (as_json(url_ids), read_time))))


def bm25_scores(store: Store, read_time: int, query: str, *, with_frames: bool) -> dict[int, float]:
    """Return the score of each page that matches, by URL id. Higher is better."""
    query = query if with_frames else f"{{title text}} : {query}"
    return dict(store.db.execute(f"SELECT v.url_id, -{_BM25} FROM {_PAGES}", (query, read_time)))


def anchor_counts(store: Store, read_time: int, query: str, *, with_frames: bool) -> dict[int, int]:
    """Count the pages that link to each URL id with an anchor that matches. A link counts for where it lands."""
    placed = "" if with_frames else "AND l.place_id IN (SELECT id FROM squeal_place WHERE region = 'main')"
    sql = f"""SELECT coalesce(target.final_url_id, a.dest_id), count(DISTINCT v.url_id)
        FROM {_LINKS} AND v.url_id <> a.dest_id {placed}
        LEFT JOIN squeal_visit target ON target.url_id = a.dest_id AND {as_of("?2", "target")}
        WHERE target.verdict IS NOT 'gone' GROUP BY 1"""
    return dict(store.db.execute(sql, (query, read_time)))


def count_unindexed(store: Store) -> int:
    return int(store.value("SELECT count(*) FROM squeal_document WHERE id > ?", (_last_indexed(store),)))


def update(store: Store, job: ReadingJob) -> None:
    """Index the documents that are new. Call it before a read."""
    tables = "squeal_derived", "squeal_page_words", "squeal_anchor", "squeal_anchor_words"
    if count_unindexed(store) and use_temporary_copies(store, *tables):
        store.rows("INSERT INTO squeal_derived SELECT * FROM main.squeal_derived WHERE name <> 'search index'")
    while tasks := store.rows("SELECT id FROM squeal_document WHERE id > ?", (after := _last_indexed(store),)):
        read = read_documents(store, job, _words, tasks, doing="indexing")
        rows: Iterator[Row] = ((*tasks[place], *words) for place, words in read)
        while batch := list(islice(rows, _BATCH)):
            with store.writing():
                if _last_indexed(store) != after:  # another process has done some meanwhile
                    break
                store.db.executemany(_INSERT, batch)
                _index_anchors(store, batch[0][0], after := batch[-1][0])
                store.rows("REPLACE INTO squeal_derived VALUES ('search index', ?)", (after,))


def index_again(store: Store, document_id: int, document: Document) -> None:
    """Replace what the index has of a document that a new reader has read. The caller holds the write lock."""
    if document_id <= _last_indexed(store):
        store.rows(_INSERT, (document_id, *_words(document)))
        _index_anchors(store, document_id, document_id)


def _words(document: Document) -> tuple[str, str, str]:
    content, frame = document.content_and_frame()
    return spaced(document.title or ""), spaced(content), spaced(frame)


def _index_anchors(store: Store, first_document_id: int, last_document_id: int) -> None:
    # A set of texts finds the distinct pairs in half the time that SQLite takes.
    pairs = store.value(
        "SELECT group_concat(dest_id << 32 | anchor_id) FROM squeal_link WHERE document_id BETWEEN ? AND ?",
        (first_document_id, last_document_id),
    )
    anchors = store.rows(
        "INSERT OR IGNORE INTO squeal_anchor (dest_id, anchor_id) SELECT value >> 32, value & 0xFFFFFFFF "
        "FROM json_each(?) RETURNING id, (SELECT text FROM squeal_string WHERE squeal_string.id = anchor_id)",
        (as_json(sorted(map(int, set(pairs.split(","))))) if pairs else "[]",),
    )
    words = [(anchor_id, spaced(text)) for anchor_id, text in anchors if text]
    store.db.executemany("INSERT INTO squeal_anchor_words (rowid, text) VALUES (?, ?)", words)


def _last_indexed(store: Store) -> int:
    return int(store.value("SELECT state FROM squeal_derived WHERE name = 'search index'") or 0)
