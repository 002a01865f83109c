"""The links of the corpus with their places on the page: who links to a page, and what stands beside those links."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple

from squeal import urls
from squeal.mining.citations import MENU_REPEATS, Link, Parent, is_share_button
from squeal.store.database import Store, as_json
from squeal.store.visits import GoodPage, landed_as_of, urls_of

if TYPE_CHECKING:
    from squeal.store.corpus import Corpus

CONTENT_REGIONS = ("main", "aside")
LAST_POSITION = 2**31

Span = tuple[int, int, int]  # a document id, and the positions of the first and the last link
LinkRow = tuple[Any, ...]  # the fields of a `Link` after `page`

_BATCH = 500  # pages
_SAMPLE = 40  # links whose neighbours are compared; chosen by judgement, not tuned

_LINKS_TO_URLS = f"""
json_each(?1) CROSS JOIN squeal_string s ON s.text = value CROSS JOIN squeal_link l ON l.dest_id = s.id
CROSS JOIN squeal_visit v ON v.document_id = l.document_id AND v.verdict = 'ok' AND {landed_as_of("?2")}"""

_CITATIONS = f"""
SELECT source.text, l.document_id, l.position, s.text, place.region FROM {_LINKS_TO_URLS}
CROSS JOIN squeal_string source ON source.id = v.url_id CROSS JOIN squeal_place place ON place.id = l.place_id
ORDER BY 1, 3"""

_IS_UNPAID = "(l.rel IS NULL OR l.rel NOT LIKE '%sponsored%')"
_LINKS_IN_SPANS = f"""
SELECT l.document_id, dest.text, l.position, anchor.text, heading.text, place.region, place.hstruct, place.lstruct
FROM json_each(?) span CROSS JOIN squeal_link l
    ON l.document_id = span.value ->> 0 AND l.position BETWEEN span.value ->> 1 AND span.value ->> 2
CROSS JOIN squeal_string dest ON dest.id = l.dest_id CROSS JOIN squeal_string anchor ON anchor.id = l.anchor_id
CROSS JOIN squeal_place place ON place.id = l.place_id LEFT JOIN squeal_string heading ON heading.id = l.heading_id
WHERE dest.text GLOB 'http*://*' AND {_IS_UNPAID}"""

# One text for each document, since making a Python row of each link would take most of the time.
_CITED = f"""SELECT value, (
    SELECT group_concat(l.dest_id) FROM squeal_link l CROSS JOIN squeal_place place ON place.id = l.place_id
    WHERE l.document_id = value AND place.region IN {CONTENT_REGIONS} AND {_IS_UNPAID}
) FROM json_each(?)"""

_NEIGHBOURS = """count(DISTINCT coalesce(
    (SELECT dest_id FROM squeal_link WHERE document_id = c.document_id AND position = c.position {}), 0))"""
_COUNTS = f"""
WITH citing AS MATERIALIZED (SELECT l.document_id, l.position FROM {_LINKS_TO_URLS} LIMIT 1000)
SELECT (SELECT count(DISTINCT document_id) FROM citing), min({_NEIGHBOURS.format("- 1")}, {_NEIGHBOURS.format("+ 1")})
FROM (SELECT document_id, min(position) AS position FROM citing GROUP BY 1 LIMIT {_SAMPLE}) c"""


class Citation(NamedTuple):
    source_url: str
    document_id: int
    position: int
    dest_url: str
    region: str


def links_to(corpus: Corpus, dest_urls: Collection[str]) -> list[Citation]:
    return list(map(Citation._make, corpus.store.rows(_CITATIONS, (as_json(dest_urls), corpus.read_time))))


def counts(corpus: Corpus, dest_urls: Collection[str]) -> tuple[int, int]:
    ((citers, neighbours),) = corpus.store.rows(_COUNTS, (as_json(dest_urls), corpus.read_time))
    return citers, max(1, neighbours)


def links_between(store: Store, spans: Iterable[Span]) -> dict[int, list[LinkRow]]:
    found: dict[int, dict[int, LinkRow]] = {}
    for row in store.db.execute(_LINKS_IN_SPANS, (as_json(sorted(spans)),)):
        found.setdefault(row[0], {})[row[2]] = row[1:]  # spans may overlap
    return {document_id: list(links.values()) for document_id, links in found.items()}


def cited_urls(store: Store, document_ids: Iterable[int]) -> dict[int, list[str]]:
    """Return the distinct pages that each document's content links to, in order, without share buttons."""
    rows = store.rows(_CITED, (as_json(document_ids),))
    cited = {document_id: list(map(int, dict.fromkeys(ids.split(",")))) for document_id, ids in rows if ids}
    url_of = urls_of(store, chain.from_iterable(cited.values()))
    url_of = {url_id: url for url_id, url in url_of.items() if urls.is_http(url) and not is_share_button(url)}
    return {document_id: list(filter(None, map(url_of.get, ids))) for document_id, ids in cited.items()}


def content_links(corpus: Corpus) -> Iterator[Parent]:
    menus = _menus(corpus)
    for pages in _batches(corpus, corpus.pages):
        rows = links_between(corpus.store, [(page.document_id, 0, LAST_POSITION) for page in pages])
        key_of = corpus.page_keys({*(page.url for page in pages), *(row[0] for of in rows.values() for row in of)})
        for url, _, document_id in pages:
            unwanted = {key_of[url], *menus.get(urls.authority(url), ())}
            links = (Link(key_of[row[0]], *row) for row in rows.get(document_id, ()))
            chosen = (link for link in links if link.region in CONTENT_REGIONS and not is_share_button(link.url))
            yield Parent(key_of[url], url, [link for link in chosen if link.page not in unwanted])


def _menus(corpus: Corpus) -> dict[str, list[str]]:
    """Return, by host, what most of its pages link to. That is a menu, even if the markup does not say so."""
    on_host = defaultdict(list)
    for page in corpus.pages:
        on_host[urls.authority(page.url)].append(page)
    menus = {}
    for host, pages in on_host.items():
        if len(pages) >= MENU_REPEATS:
            uses = Counter[str]()
            for batch in _batches(corpus, pages):
                cited = cited_urls(corpus.store, [page.document_id for page in batch]).values()
                key_of = corpus.page_keys(set(chain.from_iterable(cited)))
                uses.update(key for own in cited for key in set(map(key_of.__getitem__, own)))
            menus[host] = [key for key, count in uses.items() if count >= MENU_REPEATS and count > len(pages) // 2]
    return menus


def _batches(corpus: Corpus, pages: Sequence[GoodPage]) -> Iterator[Sequence[GoodPage]]:
    for start in range(0, len(pages), _BATCH):
        corpus.job.check_cancelled()
        yield pages[start : start + _BATCH]
