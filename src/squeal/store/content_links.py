"""The links that each stored page's author chose: those of its content, without the site's furniture."""

from __future__ import annotations

import sys
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any
from weakref import WeakKeyDictionary

from squeal import urls
from squeal.mining.citations import Link, Parent
from squeal.mining.curation import is_share_button
from squeal.store import citations
from squeal.store.database import Store
from squeal.store.derived import Work, good_pages
from squeal.store.generation import generation
from squeal.store.spellings import Spellings

CONTENT = ("main", "aside")  # regions

_BATCH = 500  # pages
_WHOLE_PAGE = 2**31
_REPEATS = 5  # pages of one host that have a link, before it can be told from a coincidence

_loaded: WeakKeyDictionary[Store, tuple[tuple[int, int], list[Parent]]] = WeakKeyDictionary()


def content_links(store: Store, job: Work) -> list[Parent]:
    """One for each good page, by URL. The same list is given until the pages change."""
    state = generation(store), job.read_time
    if store not in _loaded or _loaded[store][0] != state:
        _loaded[store] = state, _without_furniture(_read(store, job))
    return _loaded[store][1]


def _read(store: Store, job: Work) -> list[Parent]:
    pages = good_pages(store, job.read_time)
    rows: dict[int, list[tuple[Any, ...]]] = {}
    for start in range(0, len(pages), _BATCH):
        job.check_cancelled()
        spans = [(page.document_id, 0, _WHOLE_PAGE) for page in pages[start : start + _BATCH]]
        for document_id, links in citations.links_between(store, spans).items():
            rows[document_id] = [
                (sys.intern(url), position, anchor, *(text and sys.intern(text) for text in place))
                for url, position, anchor, *place in links
                if place[1] in CONTENT and not is_share_button(url)
            ]
    page_of = Spellings(store, job).keys(
        {*(page.url for page in pages), *(row[0] for of in rows.values() for row in of)}
    )
    return [
        Parent(page_of[url], url, [Link(page_of[row[0]], *row) for row in rows.pop(document_id, ())])
        for url, _, document_id in pages
    ]


def _without_furniture(parents: Sequence[Parent]) -> list[Parent]:
    """A link that most of a host's pages have is part of a menu, even if the markup does not say so."""
    hosts = [urls.authority(parent.url) for parent in parents]
    size = Counter(hosts)
    uses: dict[str, Counter[str]] = defaultdict(Counter)
    for host, parent in zip(hosts, parents, strict=True):
        uses[host].update({link.page for link in parent.links})
    kept = []
    for host, parent in zip(hosts, parents, strict=True):
        too_many = max(_REPEATS, size[host] // 2 + 1)
        links = [link for link in parent.links if uses[host][link.page] < too_many and link.page != parent.page]
        kept.append(parent._replace(links=links))
    return kept
