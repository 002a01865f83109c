"""The SQL through which relations read the store.

A relation's columns are SQL over the aliases given here. In a `_SOURCE`, `{rows}` stands for the relation's filled or
stored rows, and one of its `_JOINS` is added only when the statement reads a column that uses its alias.
"""

from __future__ import annotations

from squeal.store.visits import begun_by, pages_sql

READ_TIME = "squeal_read_time()"  # the SQL function that gives the time at which the statement reads the store

_LANDED = "v.url_id = v.final_url_id"  # or a page would count once for each of its addresses

# Sets of pages, as rows of `visits.Page`. In the SQL below, a page of such a set is `w`.
ALL_PAGES = pages_sql(READ_TIME)
PAGES_WITH_DOCUMENTS = pages_sql(READ_TIME, "v.document_id IS NOT NULL")
LANDED_PAGES = pages_sql(READ_TIME, _LANDED)
FOLLOWED_PAGES = pages_sql(READ_TIME, _LANDED, "EXISTS (SELECT 1 FROM squeal_followed f WHERE f.url_id = v.url_id)")

PAGE_JOINS = {
    "v": "LEFT JOIN squeal_visit v ON v.id = w.visit_id",
    "d": "LEFT JOIN squeal_document d ON d.id = w.document_id",
    "b": "LEFT JOIN squeal_body b ON b.id = d.body_id",
    "f": "LEFT JOIN squeal_string f ON f.id = w.final_url_id",
}

ERROR_BODY_SOURCE = "{rows} w JOIN squeal_visit v ON v.id = w.visit_id AND v.error_body NOT NULL"

LINK_SOURCE = "{rows} w JOIN squeal_link l ON l.document_id = w.document_id"
LINK_JOINS = {
    "d": "JOIN squeal_string d ON d.id = l.dest_id",
    "a": "JOIN squeal_string a ON a.id = l.anchor_id",
    "p": "JOIN squeal_place p ON p.id = l.place_id",
}

RESOURCE_SOURCE = "{rows} w JOIN squeal_resource r ON r.document_id = w.document_id"
RESOURCE_JOINS = {"u": "JOIN squeal_string u ON u.id = r.url_id"}

VERSIONS = f"SELECT * FROM squeal_visit v WHERE began_at = fetched_at AND {begun_by(READ_TIME)}"
VERSION_SOURCE = "{rows} v JOIN squeal_document d ON d.id = v.document_id"
VERSION_JOINS = {"s": "JOIN squeal_string s ON s.id = v.url_id"}

RELEVANCE = f"""SELECT * FROM squeal_relevance scored
    WHERE EXISTS (SELECT 1 FROM squeal_visit v WHERE v.url_id = scored.url_id AND {begun_by(READ_TIME)})"""
RELEVANCE_JOINS = {"s": "JOIN squeal_string s ON s.id = r.url_id"}

BOOKMARK_ENTRIES = "SELECT * FROM squeal_bookmark"
BOOKMARKS = f"{BOOKMARK_ENTRIES} WHERE kind = 'bookmark'"
RECOMMENDATIONS = "SELECT * FROM squeal_recommendation"
URLS = "SELECT id AS url_id, id AS value_id, 1 AS variant, text AS url FROM squeal_string WHERE is_url"
STRINGS = "SELECT id, text FROM squeal_string WHERE text IS NOT NULL"


def string(id_sql: str) -> str:
    return f"(SELECT text FROM squeal_string WHERE id = {id_sql})"


def timestamp(microseconds_sql: str) -> str:
    """Return SQL for a time in the form of SQLite's own `datetime()`, so that the two compare."""
    return f"strftime('%Y-%m-%d %H:%M:%f', {microseconds_sql} / 1000 / 1000.0, 'unixepoch')"
