"""Write the links among stored pages, or among their sites, as a graph file."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import IO, TypeVar

from squeal import urls
from squeal.formats.graphs import Graph, Node, gexf, graphml
from squeal.relations.relation import Context
from squeal.store.exports import graph_edges, graph_nodes

_Item = TypeVar("_Item")


def write_graph(context: Context, file: IO[bytes], extension: str, by: str) -> dict[str, int]:
    """Write GraphML or GEXF, and return the numbers of nodes and edges."""
    store, counts = context.store, {"node": 0, "edge": 0}

    def counting(items: Iterable[_Item], noun: str) -> Iterator[_Item]:
        for item in items:
            context.job.check_cancelled()
            counts[noun] += 1
            yield item

    with store.db:  # one transaction, so that a crawl in another process cannot give an edge to a missing node
        pages, links = graph_nodes(store, context.job.read_time), graph_edges(store, context.job.read_time)
        graph = _of_pages(pages, links) if by == "page" else _of_sites(pages, links)
        graph = Graph(graph.attributes, counting(graph.nodes, "node"), counting(graph.edges, "edge"))
        file.writelines(map(str.encode, (gexf if extension == ".gexf" else graphml)(graph)))
    if not counts["edge"] and not context.report_empty_store():
        context.job.notice(f"no stored {by} links to another, so the graph has no edges")
    return counts


def _of_pages(pages: Iterable[tuple[str, str | None]], links: Iterable[tuple[str, str, int]]) -> Graph:
    nodes = (Node(url, title or url, (url, title, urls.site(url))) for url, title in pages)
    return Graph({"url": "string", "title": "string", "site": "string"}, nodes, links)


def _of_sites(pages: Iterable[tuple[str, str | None]], links: Iterable[tuple[str, str, int]]) -> Graph:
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
