"""The links among stored pages, or among their sites, as a graph file."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import IO, TypeVar

from squeal import urls
from squeal.errors import ProgrammingError
from squeal.formats.graphs import Graph, Node, gexf, graphml
from squeal.relations.relation import Context
from squeal.store.database import Row

_Item = TypeVar("_Item")

_GOOD = "{0}.document_id IS NOT NULL AND {0}.began_at <= ?1 AND {0}.ended_at > ?1"
_LANDED = f"{_GOOD} AND {{0}}.url_id = {{0}}.final_url_id"

_PAGES = f"""
SELECT s.text, d.title FROM squeal_visit v
CROSS JOIN squeal_string s ON s.id = v.url_id CROSS JOIN squeal_document d ON d.id = v.document_id
WHERE {_LANDED.format("v")} ORDER BY v.url_id"""

_LINKS = f"""
SELECT (SELECT text FROM squeal_string WHERE id = source), (SELECT text FROM squeal_string WHERE id = target), weight
FROM (
    SELECT v.url_id AS source, landing.url_id AS target, count(*) AS weight FROM squeal_visit v
    CROSS JOIN squeal_link l ON l.document_id = v.document_id
    CROSS JOIN squeal_visit named ON named.url_id = l.dest_id
    CROSS JOIN squeal_visit landing ON landing.url_id = named.final_url_id
    WHERE {_LANDED.format("v")} AND {_GOOD.format("named")} AND {_LANDED.format("landing")} AND source <> target
    GROUP BY source, target
)"""


def write_graph(context: Context, file: IO[bytes], extension: str, by: str) -> dict[str, int]:
    """Returns the numbers of nodes and edges."""
    if by not in ("page", "site"):
        raise ProgrammingError(f"by: expected page or site, not {by!r}")
    db, counts = context.store.db, {"node": 0, "edge": 0}

    def counting(items: Iterable[_Item], noun: str) -> Iterator[_Item]:
        for item in items:
            context.job.check_cancelled()
            counts[noun] += 1
            yield item

    with db:  # one transaction, so that a crawl in another process cannot give an edge to a missing node
        pages, links = (db.execute(sql, (context.job.read_time,)) for sql in (_PAGES, _LINKS))
        graph = _of_pages(pages, links) if by == "page" else _of_sites(pages, links)
        graph = Graph(graph.attributes, counting(graph.nodes, "node"), counting(graph.edges, "edge"))
        file.writelines(map(str.encode, (gexf if extension == ".gexf" else graphml)(graph)))
    return counts


def _of_pages(pages: Iterable[Row], links: Iterable[tuple[str, str, int]]) -> Graph:
    nodes = (Node(url, title or url, (url, title, urls.site(url))) for url, title in pages)
    return Graph({"url": "string", "title": "string", "site": "string"}, nodes, links)


def _of_sites(pages: Iterable[Row], links: Iterable[tuple[str, str, int]]) -> Graph:
    sizes = Counter(_site(url) for url, _ in pages)
    weights: Counter[tuple[str, str]] = Counter()
    for source, target, weight in links:
        weights[_site(source), _site(target)] += weight
    return Graph(
        {"pages": "long"},
        (Node(site, site, (size,)) for site, size in sizes.items()),
        ((source, target, weight) for (source, target), weight in weights.items() if source != target),
    )


def _site(url: str) -> str:
    return urls.site(url) or url
