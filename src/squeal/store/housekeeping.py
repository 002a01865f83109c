"""Measure the store, and make it smaller. The user's own tables are never touched."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from squeal import urls
from squeal.errors import ProgrammingError
from squeal.store import parts, passages, schema
from squeal.store.crawls import DONE
from squeal.store.database import Store, as_json
from squeal.store.derived import advance_generation
from squeal.store.history import visited_urls
from squeal.store.visits import NOW, latest_at

_CURRENT = f"ended_at = {schema.FOREVER}"
_VERSIONS = "SELECT count(*) FROM squeal_visit WHERE document_id IS NOT NULL AND began_at = fetched_at"


@dataclass(frozen=True)
class StoreInfo:
    path: Path
    format: int
    file_bytes: int
    pages: int
    failed_pages: int
    versions: int
    links: int  # of all versions
    body_bytes: int  # before compression
    sites: int
    oldest: str | None
    newest: str | None
    unfinished_crawls: int
    kept_bytes: int = 0  # of the texts, articles and sections that are kept to save time


@dataclass(frozen=True)
class Removed:
    pages: int
    versions: int
    bytes_freed: int


def info(store: Store) -> StoreInfo:
    (figures,) = store.rows(
        f"""SELECT count(*), total(verdict <> 'ok'), ({_VERSIONS}), (SELECT count(*) FROM squeal_link),
        (SELECT total(bytes) FROM squeal_body) FROM squeal_visit WHERE {_CURRENT}"""
    )
    (times,) = store.rows(
        "SELECT datetime(min(began_at) / 1e6, 'unixepoch'), datetime(max(checked_at) / 1e6, 'unixepoch') "
        "FROM squeal_visit"
    )
    pages, failed, versions, links, body_bytes = map(int, figures)
    sites = len({urls.site(url) for url in visited_urls(store).values()})
    crawls = store.value("SELECT count(*) FROM squeal_crawl")
    version = store.value("PRAGMA user_version")
    counts = pages, failed, versions, links, body_bytes, sites
    return StoreInfo(store.path, version, store.size(), *counts, times[0], times[1], crawls, parts.kept_bytes(store))


def prune(store: Store, keep: int, before: int | None) -> Removed:
    """Drop all but each URL's last `keep` good versions; with `before`, only those that were replaced by then.

    Kept texts, and what is kept for comparing pages, go too. They are made again when they are needed.
    So do the bookmarks that were kept for undo.
    """
    cutoff = NOW if before is None else before
    return _remove(
        store,
        f"""DELETE FROM squeal_visit WHERE ended_at <= {cutoff} AND began_at < coalesce((
            SELECT min(began_at) FROM (
                SELECT began_at FROM squeal_visit kept WHERE kept.url_id = squeal_visit.url_id
                AND document_id IS NOT NULL AND began_at = fetched_at ORDER BY began_at DESC LIMIT {keep})
            ), {schema.FOREVER});
        UPDATE squeal_visit SET fetched_at = began_at WHERE fetched_at < began_at AND NOT EXISTS (
            SELECT 1 FROM squeal_visit first WHERE first.url_id = squeal_visit.url_id
            AND first.began_at = squeal_visit.fetched_at);
        DELETE FROM squeal_sitemap WHERE EXISTS (SELECT 1 FROM squeal_sitemap later
            WHERE later.url = squeal_sitemap.url AND later.fetched_at > squeal_sitemap.fetched_at
            AND later.fetched_at <= {cutoff});
        DELETE FROM squeal_part; DELETE FROM squeal_terms; DELETE FROM squeal_fingerprint; DELETE FROM squeal_sketch;
        DELETE FROM squeal_link_features; DELETE FROM squeal_snapshot;
        UPDATE squeal_bookmark_edit SET before = ''""",
    )


def forget(store: Store, site: str) -> Removed:
    """Drop a host with its subdomains; with a port, only that server; with a path, only the URLs under it."""
    if not (root := urls.normalize_http(site)):
        raise ProgrammingError(f"{site} is not a site; give a host such as example.org, or a URL")
    files = store.rows(
        "SELECT origin FROM squeal_robots UNION SELECT origin FROM squeal_scripted_site "
        "UNION SELECT url FROM squeal_sitemap"
    )
    covered = as_json(url for (url,) in files if urls.is_under(url, root))
    waiting = store.rows(
        f"SELECT id, text FROM squeal_string WHERE id IN (SELECT url_id FROM squeal_frontier WHERE state <> {DONE})"
    )
    unrated = store.rows("SELECT id, url FROM squeal_recommendation WHERE feedback IS NULL")
    audits = store.rows("SELECT id, site FROM squeal_audit")
    return _remove(
        store,
        f"""DELETE FROM squeal_visit WHERE url_id IN (SELECT value FROM json_each(:ids))
            OR final_url_id IN (SELECT value FROM json_each(:ids));
        DELETE FROM squeal_followed WHERE url_id IN (SELECT value FROM json_each(:ids));
        DELETE FROM squeal_relevance WHERE url_id IN (SELECT value FROM json_each(:ids));
        DELETE FROM squeal_frontier WHERE state <> {DONE} AND url_id IN (SELECT value FROM json_each(:waiting));
        DELETE FROM squeal_recommendation WHERE feedback IS NULL AND id IN (SELECT value FROM json_each(:unrated));
        DELETE FROM squeal_finding WHERE audit_id IN (SELECT value FROM json_each(:audits));
        DELETE FROM squeal_audit WHERE id IN (SELECT value FROM json_each(:audits));
        DELETE FROM squeal_robots WHERE origin IN (SELECT value FROM json_each(:files));
        DELETE FROM squeal_scripted_site WHERE origin IN (SELECT value FROM json_each(:files));
        DELETE FROM squeal_sitemap WHERE url IN (SELECT value FROM json_each(:files))""",
        {
            "ids": _ids_under(root, visited_urls(store).items()),
            "waiting": _ids_under(root, waiting),
            "unrated": _ids_under(root, unrated),
            "audits": _ids_under(root, audits),
            "files": covered,
        },
    )


def _ids_under(root: str, rows: Iterable[tuple[int, str]]) -> str:
    return as_json(number for number, url in rows if urls.is_under(url, root))


def _remove(store: Store, deletions: str, parameters: dict[str, str] | None = None) -> Removed:
    """Run the deletions, then drop what no visit needs any more. Strings stay, because ids never change."""
    counts = f"SELECT (SELECT count(*) FROM squeal_visit WHERE {_CURRENT}), ({_VERSIONS})"
    size = store.size()
    with store.writing():
        ((pages, versions),) = store.rows(counts)
        store.rows(deletions, parameters or ())
        ((pages_left, versions_left),) = store.rows(counts)
        unused = store.rows(
            "DELETE FROM squeal_document WHERE NOT EXISTS (SELECT 1 FROM squeal_visit WHERE document_id = "
            "squeal_document.id) RETURNING id"
        )
        for table in schema.DOCUMENT_TABLES:
            store.db.executemany(f"DELETE FROM {table} WHERE document_id = ?", unused)
        store.db.executemany("DELETE FROM squeal_page_words WHERE rowid = ?", unused)
        passages.forget(store, [document_id for (document_id,) in unused])
        if unused or pages_left < pages:
            store.rows("DELETE FROM squeal_snapshot")
        store.rows(
            """DELETE FROM squeal_body WHERE id NOT IN (SELECT body_id FROM squeal_document
                UNION ALL SELECT received_body_id FROM squeal_document WHERE received_body_id
                UNION ALL SELECT body_id FROM squeal_request WHERE body_id)"""
        )
        store.rows(
            "DELETE FROM squeal_capture WHERE NOT EXISTS (SELECT 1 FROM squeal_visit v "
            f"WHERE v.url_id = squeal_capture.url_id AND {latest_at('at')})"
        )
        anchors = store.rows(
            "DELETE FROM squeal_anchor WHERE NOT EXISTS (SELECT 1 FROM squeal_link l "
            "WHERE l.dest_id = squeal_anchor.dest_id AND l.anchor_id = squeal_anchor.anchor_id) RETURNING id"
        )
        store.db.executemany("DELETE FROM squeal_anchor_words WHERE rowid = ?", anchors)
        parts.drop_orphans(store)
        advance_generation(store)
    if not store.db.in_transaction:
        store.rows("PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(PASSIVE)")
    return Removed(pages - pages_left, versions - versions_left, max(0, size - store.size()))
