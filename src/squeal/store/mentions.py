"""Find the links, pages and hosts that may mention a name. The index is generous, so the caller decides."""

from __future__ import annotations

from collections.abc import Iterable

from squeal import urls
from squeal.mining.names import Name
from squeal.store.database import Store, as_json
from squeal.store.search_index import MatchedLink, matching_links, matching_pages, phrase
from squeal.store.visits import as_of, landed_as_of

MAX_LABEL = 300  # characters of a title, heading or anchor that are looked at

# "/" is the character after ".", so this is a range of the index.
# Strings outlive their pages, so each must be a page, or be linked to from one, at the time that is read.
_FRONT_PAGES = f"""
SELECT s.text FROM json_each(?1) CROSS JOIN squeal_string s ON s.text > value || '.' AND s.text < value || '/'
WHERE s.text NOT GLOB '*/*/*/?*' AND (
    EXISTS (SELECT 1 FROM squeal_visit v WHERE v.url_id = s.id AND {as_of("?2")})
    OR EXISTS (SELECT 1 FROM squeal_link l CROSS JOIN squeal_visit v ON v.document_id = l.document_id
        WHERE l.dest_id = s.id AND {landed_as_of("?2")}))"""


def in_anchors(store: Store, read_time: int, name: Name) -> list[MatchedLink]:
    links = matching_links(store, read_time, _any_of(name.index_phrases()))
    return sorted({link._replace(anchor=link.anchor[:MAX_LABEL]) for link in links if urls.is_http(link.dest_url)})


def in_titles(store: Store, read_time: int, name: Name) -> dict[str, str]:
    pages = matching_pages(store, read_time, f"title : {_any_of(name.index_phrases())}")
    return {url: (title or "")[:MAX_LABEL] for url, title in pages}


def in_texts(store: Store, read_time: int, name: Name, best: int) -> list[str]:
    parts = filter(None, (name.index_phrases(), name.given_names()))
    query = " AND ".join(f"{{text frame}} : {_any_of(choices)}" for choices in parts)
    return [page.url for page in matching_pages(store, read_time, query, best)]


def in_hosts(store: Store, read_time: int, name: Name) -> list[str]:
    """Return the front pages, stored or only linked to, whose hosts begin with the name."""
    prefixes = ("https://", "https://www.", "http://", "http://www.")
    starts = as_json([prefix + label for prefix in prefixes for label in name.domain_labels()])
    return [url for (url,) in store.rows(_FRONT_PAGES, (starts, read_time)) if urls.normalize(url) == url]


def _any_of(phrases: Iterable[str]) -> str:
    # Korean joins particles to a name, so there it is a prefix.
    return "(" + " OR ".join(phrase(text) + "*" * ("\uac00" <= text[-1] <= "\ud7af") for text in phrases) + ")"
