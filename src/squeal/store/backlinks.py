"""Look up stored links by their destination, by their anchor, or by the document that holds them."""

from __future__ import annotations

from collections.abc import Collection
from typing import Literal, NamedTuple

from squeal.document.robots import nofollow_sql
from squeal.store.citations import CONTENT_REGIONS
from squeal.store.database import Store, as_json
from squeal.store.visits import NOW, Page, as_of, begun_by, is_shareable, landed_as_of, pages_sql

LinkKey = Literal["dest_url", "anchor", "anchor_like", "any"]

_WANTED = "WITH wanted AS (SELECT value FROM json_each(?1))"
# Conditions on a link `l`.
_HAS: dict[LinkKey, str] = {
    "dest_url": "l.dest_id IN (SELECT s.id FROM wanted CROSS JOIN squeal_string s ON s.text = value)",
    "anchor": "l.anchor_id IN (SELECT s.id FROM wanted CROSS JOIN squeal_string s ON s.text = value)",
    "anchor_like": "l.anchor_id IN (SELECT s.id FROM squeal_string s CROSS JOIN wanted ON s.text LIKE value)",
    "any": "1",
}


class LinkingPage(NamedTuple):
    url: str
    url_id: int
    document_id: int
    anchor: str


class CitedUrl(NamedTuple):
    url: str
    verdict: str | None  # None if it was never tried
    document_id: int | None


def links_by(store: Store, read_time: int, by: LinkKey, values: Collection[str]) -> list[tuple[str, str, str]]:
    """Return the source, destination and anchor of the links with one of the values, in any version up to then."""
    sql = f"""{_WANTED} SELECT DISTINCT source.text, dest.text, anchor.text FROM squeal_link l
        CROSS JOIN squeal_visit v ON v.document_id = l.document_id AND v.url_id = v.final_url_id AND {begun_by("?2")}
        CROSS JOIN squeal_string source ON source.id = v.url_id
        CROSS JOIN squeal_string dest ON dest.id = l.dest_id
        CROSS JOIN squeal_string anchor ON anchor.id = l.anchor_id WHERE {_HAS[by]}"""
    return store.rows(sql, (as_json(values), read_time))


def pages_with_links(store: Store, read_time: int, by: LinkKey, values: Collection[str]) -> list[Page]:
    """Return the pages whose version at `read_time` has a link with one of the values."""
    has_link = f"v.document_id IN (SELECT l.document_id FROM squeal_link l WHERE {_HAS[by]})"
    sql = f"{_WANTED} {pages_sql('?2', 'v.url_id = v.final_url_id', has_link)}"
    return list(map(Page._make, store.rows(sql, (as_json(values), read_time))))


def indexable_pages_linking(store: Store, dest_urls: Collection[str]) -> list[LinkingPage]:
    """Return a row for each link to these URLs from any version of a good page, by page and latest version first.

    Neither the version with the link nor the present one may say noindex, or have been fetched with credentials.
    `document_id` is the present one.
    """
    sql = f"""SELECT s.text, v.url_id, v.document_id, anchor.text FROM json_each(?1) wanted
        CROSS JOIN squeal_string dest ON dest.text = wanted.value
        CROSS JOIN squeal_link l ON l.dest_id = dest.id
        CROSS JOIN squeal_document linking ON linking.id = l.document_id AND {is_shareable("linking")}
        CROSS JOIN squeal_visit v ON v.url_id = linking.url_id AND {landed_as_of("?2")} AND v.verdict = 'ok'
        CROSS JOIN squeal_document d ON d.id = v.document_id AND {is_shareable("d")}
        CROSS JOIN squeal_string s ON s.id = v.url_id
        CROSS JOIN squeal_string anchor ON anchor.id = l.anchor_id ORDER BY s.text, l.document_id DESC, l.position"""
    return list(map(LinkingPage._make, store.rows(sql, (as_json(dest_urls), NOW))))


def some_anchors_to(store: Store, url: str) -> list[tuple[str, str]]:
    """Return the page and the anchor of the latest few links to a URL."""
    sql = """SELECT source.text, anchor.text FROM squeal_string dest CROSS JOIN squeal_link l ON l.dest_id = dest.id
        CROSS JOIN squeal_document d ON d.id = l.document_id CROSS JOIN squeal_string source ON source.id = d.url_id
        CROSS JOIN squeal_string anchor ON anchor.id = l.anchor_id
        WHERE dest.text = ? ORDER BY l.document_id DESC LIMIT 20"""
    return store.rows(sql, (url,))


def outlinks(store: Store, document_id: int) -> list[tuple[str, str, str | None]]:
    """Return the destination, anchor and `rel` of each of a document's links, in page order."""
    return store.rows(
        "SELECT dest.text, anchor.text, l.rel FROM squeal_link l CROSS JOIN squeal_string dest ON dest.id = l.dest_id "
        "CROSS JOIN squeal_string anchor ON anchor.id = l.anchor_id WHERE l.document_id = ? ORDER BY l.position",
        (document_id,),
    )


def most_cited(store: Store, read_time: int, document_ids: Collection[int]) -> list[CitedUrl]:
    """Return the URLs that the content of these documents endorses with a link, the most cited first."""
    sql = f"""WITH cited AS (
            SELECT l.dest_id, count(DISTINCT d.id) AS citers, min(l.position) AS position FROM json_each(?1)
            CROSS JOIN squeal_document d ON d.id = value CROSS JOIN squeal_link l ON l.document_id = d.id
            CROSS JOIN squeal_place place ON place.id = l.place_id
            WHERE NOT d.nofollow AND place.region IN {CONTENT_REGIONS}
            AND NOT {nofollow_sql("l.rel", or_sponsored=True)} GROUP BY 1
        )
        SELECT s.text, v.verdict, v.document_id FROM cited CROSS JOIN squeal_string s ON s.id = dest_id
        LEFT JOIN squeal_visit v ON v.url_id = dest_id AND {as_of("?2")}
        WHERE s.text GLOB 'http*://*' ORDER BY citers DESC, position, s.id"""
    return list(map(CitedUrl._make, store.rows(sql, (as_json(document_ids), read_time))))


def placed_links(store: Store, document_id: int) -> list[tuple[str, str, str | None, bool]]:
    """Return the destination, anchor and fragment of each link to a web page, and whether it is in the content."""
    return store.rows(
        f"""SELECT dest.text, anchor.text, l.fragment, place.region IN {CONTENT_REGIONS} FROM squeal_link l
        CROSS JOIN squeal_string dest ON dest.id = l.dest_id CROSS JOIN squeal_string anchor ON anchor.id = l.anchor_id
        CROSS JOIN squeal_place place ON place.id = l.place_id
        WHERE l.document_id = ? AND dest.text GLOB 'http*://*' ORDER BY l.position""",
        (document_id,),
    )
