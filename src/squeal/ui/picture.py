"""Sum up the pages at the other end of a page's links in a few nodes, however many there are. None is left out."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from squeal import urls

MOST_NODES = 14

_STATES: dict[str | None, str] = {
    **dict.fromkeys(("ok", "too_big"), "working"),
    **dict.fromkeys(("gone", "error"), "failing"),
    **dict.fromkeys((None, "refused", "skipped"), "unseen"),
}


class Neighbour(NamedTuple):
    """The far end of one link."""

    url: str
    label: str | None
    verdict: str | None
    region: str


class Node(NamedTuple):
    kind: str  # page; folder, whose `url` is how those of its pages start; or others
    url: str | None
    label: str
    links: int
    pages: int
    working: int
    failing: int
    blocked: int
    unseen: int


def nodes(own: str, neighbours: Iterable[Neighbour]) -> list[Node]:
    """Return a node for each page if they are few, and otherwise for the largest folders and hosts, and the rest."""
    by_page: dict[str, list[Neighbour]] = {}
    for neighbour in sorted(neighbours, key=lambda one: one.region != "main"):
        by_page.setdefault(neighbour.url, []).append(neighbour)
    at_home = [url for url in by_page if urls.is_http(url) and urls.origin(url) == urls.origin(own)]
    stem = os.path.commonprefix(at_home)  # noqa: RUF071
    groups: dict[str, list[list[Neighbour]]] = {}
    for url, links in by_page.items():
        groups.setdefault(url if len(by_page) <= MOST_NODES else _folder(url, stem), []).append(links)
    found = [_node(folder, pages) for folder, pages in groups.items()]
    if len(found) <= MOST_NODES:
        return found
    found.sort(key=lambda node: (-node.pages, -node.failing))
    shown, rest = found[: MOST_NODES - 1], found[MOST_NODES - 1 :]
    return [*shown, Node("others", None, "others", *map(sum, zip(*(node[3:] for node in rest), strict=True)))]


def _folder(url: str, stem: str) -> str:
    """Return the next folder below what the URLs of the page's own host share, or another URL's host or scheme."""
    if not urls.is_http(url):
        return url.partition(":")[0] + ":"
    if not stem or not url.startswith(stem):
        return urls.origin(url) + "/"
    end = url.partition("?")[0].find("/", stem.rfind("/") + 1)
    return url if end < 0 else url[: end + 1]


def _node(folder: str, pages: Sequence[Sequence[Neighbour]]) -> Node:
    first = pages[0][0]
    states = Counter(_STATES.get(page[0].verdict, "blocked") for page in pages)
    counts = (sum(map(len, pages)), len(pages), *(states[name] for name in Node._fields[5:]))
    if len(pages) == 1:
        return Node("page", first.url, first.label or first.url.partition("//")[2] or first.url, *counts)
    return Node("folder", folder, folder.partition("//")[2] or folder, *counts)
