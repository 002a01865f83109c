"""What the store remembers of a site: its pages then and now, and how their links changed."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from squeal import urls
from squeal.document.text import main_text
from squeal.relations.relation import Context
from squeal.store.bodies import load_document
from squeal.store.visits import Age

_HISTORY = """
SELECT s.text, v.began_at, v.checked_at, v.ended_at > ?2, v.imported, v.verdict = 'gone' OR v.url_id <> v.final_url_id,
    iif(v.url_id = v.final_url_id, d.id), d.title, iif(v.url_id <> v.final_url_id, final.text)
FROM json_each(?1) wanted CROSS JOIN squeal_string s ON s.text = wanted.value
CROSS JOIN squeal_visit v ON v.url_id = s.id AND v.began_at <= ?2
CROSS JOIN squeal_string final ON final.id = v.final_url_id
LEFT JOIN squeal_document d ON d.id = v.document_id ORDER BY v.began_at"""

_LINKS = """
SELECT dest.text, anchor.text FROM squeal_link l CROSS JOIN squeal_string dest ON dest.id = l.dest_id
CROSS JOIN squeal_string anchor ON anchor.id = l.anchor_id WHERE l.document_id = ?"""


class Version(NamedTuple):
    document_id: int
    title: str
    first_seen: int
    last_seen: int


class History(NamedTuple):
    versions: list[Version]  # oldest first
    is_live: bool  # at the last visit; an archive says nothing about today
    is_fresh: bool  # it need not be visited again
    has_left: bool  # it is gone, or redirects
    redirects_to: str | None
    changes: list[int]  # when it was seen to differ from the visit before


def stored_urls_by_site(context: Context) -> dict[str | None, list[str]]:
    by_site = defaultdict(list)
    sql = "SELECT text FROM squeal_string WHERE id IN (SELECT url_id FROM squeal_visit)"
    for (url,) in context.store.rows(sql):
        by_site[urls.site(url)].append(url)
    return by_site


def histories(context: Context, wanted: Collection[str]) -> dict[str, History]:
    found: dict[str, History] = {}
    rows = context.store.rows(_HISTORY, (json.dumps(list(wanted)), context.job.read_time))
    for url, began, checked, is_current, imported, has_left, document_id, title, final_url in rows:
        versions = found[url].versions if url in found else []
        changes = [*found[url].changes, began] if url in found else []
        if document_id:
            versions.append(Version(document_id, title or "", began, checked))
        is_live = document_id and is_current and not (imported and context.job.settings.uses_network)
        fresh = context.job.policy.is_fresh(Age("ok", checked, imported, None))
        found[url] = History(versions, bool(is_live), fresh, bool(has_left), final_url, changes)
    return found


def text_of(context: Context, document_id: int) -> str:
    context.job.check_cancelled()
    _, body, encoding, is_html = load_document(context.store, document_id)
    return main_text(body, encoding, is_html) if encoding else ""


def links_of(context: Context, document_id: int) -> list[tuple[str, str]]:
    """(destination, anchor)"""
    return [(dest, anchor or "") for dest, anchor in context.store.rows(_LINKS, (document_id,)) if urls.is_http(dest)]


def repointed(before: list[tuple[str, str]], after: list[tuple[str, str]]) -> Iterator[tuple[str, str, str]]:
    """(old destination, new destination, anchor) for links that kept their text and changed their address."""
    old, new = {dest for dest, _ in before}, {dest for dest, _ in after}
    arrivals = defaultdict(set)
    for dest, anchor in after:
        if anchor and dest not in old:
            arrivals[anchor].add(dest)
    for dest, anchor in dict.fromkeys(before):
        if dest not in new and len(arrivals[anchor]) == 1:
            yield dest, min(arrivals[anchor]), anchor
