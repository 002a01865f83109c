"""Tell when a site answers a higher page number with a page that it has served before."""

from __future__ import annotations

import re
from hashlib import sha256
from typing import TYPE_CHECKING

from squeal.document.pagers.labels import PAGE_WORDS, meaning_of

if TYPE_CHECKING:
    from squeal.document.base import Document

_DIGITS = re.compile(r"\d+")
_POSITION = re.compile(rf"(?:{PAGE_WORDS}) ?\d+(?: ?\S{{1,3}} ?\d+)?", re.IGNORECASE)  # Page 2 of 9
# Both were set by judgement, so that a wrong stop needs a page with next to nothing on it.
_MIN_ITEMS = 4  # with fewer, "Page 2" may be all that a page has to say
_SMALL_CHANGE = 1 / 3  # of the largest change between two earlier pages


class RepeatDetector:
    """A memory of the pages of one list.

    A page is a repeat if it shows what an earlier one did. So is one that differs from the last only in a few numbers,
    such as its pager's or a clock's, where earlier pages differed in much more.
    """

    def __init__(self) -> None:
        self._hashes: set[int] = set()
        self._last: frozenset[str] = frozenset()
        self._largest_change = 0

    def is_repeat(self, document: Document) -> bool:
        """Return whether the page adds nothing to those that were given before, and remember it."""
        items, last = _shown(document), self._last
        added, removed = items - last, last - items
        only_numbers_differ = _without_numbers(items) == _without_numbers(last)
        is_small = max(len(added), len(removed)) < _SMALL_CHANGE * self._largest_change
        is_repeat = bool(items) and (hash(items) in self._hashes or (only_numbers_differ and is_small))
        self._hashes.add(hash(items))
        self._last, self._largest_change = items, max(self._largest_change, min(len(added), len(removed)))
        return is_repeat


def _without_numbers(items: frozenset[str]) -> set[str]:
    return {_DIGITS.sub("", item) for item in items}


def _shown(document: Document) -> frozenset[str]:
    """Return a page's lines, links and images, without what only says which page it is."""
    if document.tree is None:  # data has no pager or clock, and may differ in one number alone
        return frozenset([sha256(document.body).hexdigest()])
    own = _DIGITS.sub("", document.next_url or document.url)
    path = document.url.partition("?")[0]
    links = (url for url, anchor, *_ in document.links if not _is_pager_text(anchor))
    items = {
        *(line for line in document.lines() if not _is_pager_text(line)),
        *(url for url in links if _DIGITS.sub("", url) != own and url.partition("?")[0] != path),
        *(url for url, kind in document.facts.resources if kind == "image"),
    }
    return frozenset(item for item in items if len(items) < _MIN_ITEMS or not _POSITION.fullmatch(item))


def _is_pager_text(text: str) -> bool:
    """Return whether a line is a pager's, such as `Next` or `Previous 4 5 6 Next`. Bare numbers may be data."""
    words = _DIGITS.sub(" ", text[:200]).split()
    return 0 < len(words) <= 8 and all(map(meaning_of, words))
