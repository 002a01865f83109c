"""The link space of the corpus. The ids of what each document's content links to are worked out once, and saved."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from squeal import urls
from squeal.mining.counts import find
from squeal.mining.link_space import LinkedPages, LinkSpace
from squeal.mining.vectors import Array
from squeal.store import citations
from squeal.store.derived import save_values, saved_values
from squeal.store.vectors import digest
from squeal.store.visits import GoodPage

if TYPE_CHECKING:
    from squeal.store.corpus import Corpus

_TABLE = "squeal_link_features"
_BATCH = 2000  # pages


def page_id(url: str) -> int:
    """Return the feature that stands for a page, however its URL is spelled."""
    return digest(urls.page_key(url))


def host_name(url: str) -> str:
    return urls.authority(url).removeprefix("www.")


def host_id(url: str) -> int:
    return digest(f"//{host_name(url)}")


def landing_ids(corpus: Corpus, page_ids: Array) -> Array:
    """Replace the id of each page that redirects with that of the page where it lands."""
    old, new = corpus.cached("redirected ids", lambda: _redirects(corpus))
    places, is_moved = find(old, page_ids)
    landed = page_ids.copy()
    landed[is_moved] = new[places[is_moved]]
    return landed


def link_space(corpus: Corpus) -> LinkSpace:
    unsaved: dict[int, bytes] = {}

    def blocks() -> Iterator[LinkedPages]:
        for start in range(0, len(corpus.pages), _BATCH):
            corpus.job.check_cancelled()
            values = _values(corpus, corpus.pages[start : start + _BATCH], unsaved)
            page_ids, host_ids = np.frombuffer(b"".join(values), "<i8").reshape(-1, 2).T
            page_ids = landing_ids(corpus, page_ids)
            sizes = np.array([len(value) // 16 for value in values])
            own = sizes.cumsum() - sizes
            # Each page counts as linking to itself, which the space ignores.
            yield LinkedPages(page_ids[own], host_ids[own], np.arange(len(sizes)).repeat(sizes), page_ids, host_ids)

    return LinkSpace(blocks)


def _values(corpus: Corpus, pages: Sequence[GoodPage], unsaved: dict[int, bytes]) -> list[bytes]:
    """Return the page's and the host's id for each document's own URL, and then for each that it links to."""
    url_of = {page.document_id: page.url for page in pages}
    values = saved_values(corpus.store, _TABLE, url_of)
    if missing := [one for one in url_of if one not in values and one not in unsaved]:

        @cache
        def ids(url: str) -> bytes:
            return b"".join(number.to_bytes(8, "little", signed=True) for number in (page_id(url), host_id(url)))

        cited = citations.cited_urls(corpus.store, missing)
        new = {one: b"".join(map(ids, [url_of[one], *cited.get(one, ())])) for one in missing}
        is_saved = save_values(corpus.store, [_TABLE], {one: [value] for one, value in new.items()})
        (values if is_saved else unsaved).update(new)
    return [values.get(one) or unsaved[one] for one in url_of]


def _redirects(corpus: Corpus) -> tuple[Array, Array]:
    landed = ((url, corpus.pages[row].url) for url, row in corpus.row_of.items())
    moves = {page_id(url): page_id(final) for url, final in landed if url != final}
    old, new = np.array(sorted(move for move in moves.items() if move[0] != move[1]), np.int64).reshape(-1, 2).T
    return old.copy(), new
