"""Decide which addresses are one page, which pages are copies, and how many clicks away each is. This is pure."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Collection, Mapping, Sequence

from squeal import urls
from squeal.store.audits import Directives


def first_spellings(pages: Mapping[str, Directives], listed: Collection[str]) -> dict[str, str]:
    """Map each page to the spelling that stands for it, as `/` does for `/index.html`.

    That is its canonical address, else the one in the sitemap, else the shortest with HTTPS.
    """

    def rank(url: str) -> tuple[bool, bool, bool, int, str]:
        return pages[url].canonical_url != url, url not in listed, url.startswith("http:"), len(url), url

    first: dict[tuple[str, str | None], str] = {}
    return {url: first.setdefault((urls.page_key(url), pages[url].title), url) for url in sorted(pages, key=rank)}


def is_copy(url: str, canonical: str, hosts: Collection[str]) -> bool:
    """Tell whether a page's canonical address is another page's. A preview names its own path on the live host.

    >>> is_copy("http://localhost/a/", "https://example.org/en/a/", {"localhost"})
    False
    >>> is_copy("http://localhost/a/", "http://localhost/en/a/", {"localhost"})
    True
    """
    own, other = urls.page_key(url), urls.page_key(canonical)
    if urls.authority(canonical) in hosts:
        return own != other
    path, other_path = (key.partition("/")[2].removesuffix(".html") for key in (own, other))
    return bool(path) and not f"/{other_path}".endswith(f"/{path}")


def clicks_from(start: str, links: Mapping[str, Collection[str]], originals: Mapping[str, str]) -> dict[str, int]:
    """Return the fewest clicks to each page that links lead to. To reach a copy is to reach its original."""
    clicks: dict[str, int] = {}
    waiting = deque([(start, 0)])
    queued = {start}
    while waiting:
        page, distance = waiting.popleft()
        if page in clicks:
            continue
        clicks[page] = distance
        if page in originals:
            waiting.appendleft((originals[page], distance))
        new = set(links.get(page, ())) - queued
        queued |= new
        waiting.extend((target, distance + 1) for target in new)
    return clicks


def links_between(links: Mapping[str, Sequence[str]], page_at: Mapping[str, str]) -> dict[str, set[str]]:
    """Return the other pages that each page links to, given the page that is at each address."""
    between: dict[str, set[str]] = {}
    for url, targets in links.items():
        if page := page_at.get(url):
            between.setdefault(page, set()).update(filter(None, map(page_at.get, targets)))
            between[page].discard(page)
    return between


def count_sources(links: Mapping[str, Collection[str]]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for targets in links.values():
        counts.update(targets)
    return counts
