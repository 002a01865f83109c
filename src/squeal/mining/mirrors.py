"""Directory trees that hold the same pages under the same names."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

# Both were chosen by judgement, not tuned.
MIN_PAGES = 3
_MIN_SHARE = 0.5


class Mirror(NamedTuple):
    directory: str
    other_directory: str
    pages: int  # that are near-duplicates, at the same path under both
    share: float  # of the pages in the smaller tree


def mirrors(pairs: Iterable[tuple[str, str]], urls: Sequence[str]) -> list[Mirror]:
    """Return the topmost mirrors, largest first. `pairs` has each pair of duplicates once; `urls` is all, sorted."""

    def size(directory: str) -> int:
        return bisect_left(urls, directory + "\U0010ffff") - bisect_left(urls, directory)

    matches = Counter(roots for pair in pairs for roots in _roots(*pair))
    found = {
        roots: Mirror(*roots, pages, share)
        for roots, pages in matches.items()
        if pages >= MIN_PAGES and (share := pages / min(map(size, roots))) >= _MIN_SHARE
    }
    topmost = (
        mirror
        for (one, other), mirror in found.items()
        if found.keys().isdisjoint(_roots(one.removesuffix("/"), other.removesuffix("/")))
    )
    return sorted(topmost, key=lambda mirror: (-mirror.pages, mirror))


def _roots(one: str, other: str) -> Iterator[tuple[str, str]]:
    """Yield the pairs of directories under which both URLs have the same path.

    >>> list(_roots("http://a/x/1", "http://b/old/x/1"))
    [('http://a/x/', 'http://b/old/x/'), ('http://a/', 'http://b/old/')]
    """
    ours, theirs = _steps(one), _steps(other)
    while min(len(ours), len(theirs)) > 3 and ours.pop() == theirs.pop():
        first, second = sorted(("/".join(ours) + "/", "/".join(theirs) + "/"))
        yield first, second


def _steps(url: str) -> list[str]:
    path, mark, query = url.partition("?")
    *directories, name = path.split("/")
    return [*directories, name + mark + query]
