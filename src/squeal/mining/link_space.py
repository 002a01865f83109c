"""Pages as vectors whose features are the page itself, the pages that it links to, and their other hosts.

Pages and hosts are 64-bit ids. A feature weighs by its IDF, which does the work of BookmarkFeeder's stop list of huge
sites. Since the weight is the same in every page, a link takes only the four bytes of its column.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

import numpy as np

from squeal.mining.citations import MENU_REPEATS
from squeal.mining.counts import Counts, Tally, find
from squeal.mining.dense import unit
from squeal.mining.sparse_rows import row_sums
from squeal.mining.vectors import Array, idf

_FEW_LINKS = 10.0  # added to a page's squared length, so that one shared link does not make a perfect match
_MIX = np.int64(0x2545_F491_4F6C_DD1D)  # odd, to make one id of two


class LinkedPages(NamedTuple):
    """Some pages, and their links."""

    pages: Array
    hosts: Array
    sources: Array  # for each link, the place in `pages` of the one that has it
    dests: Array
    dest_hosts: Array

    def links_where(self, kept: Array) -> LinkedPages:
        return self._replace(sources=self.sources[kept], dests=self.dests[kept], dest_hosts=self.dest_hosts[kept])

    def uses(self) -> Array:
        """Return an id for each link that is the same for all links from one host to one page."""
        return _joined(self.hosts[self.sources], self.dests)


class LinkSpace:
    """Pages are rows, numbered as they were given."""

    def __init__(self, blocks: Callable[[], Iterable[LinkedPages]]) -> None:
        sizes, repeats = _host_counts(blocks())
        features = [_features(_without_menus(block, sizes, repeats)) for block in blocks()]
        uses = Tally(np.int64)
        for _, ids in features:
            uses.add(ids)
        self._ids, counts = uses.counts()
        self._starts = np.concatenate([[0], *(lengths for lengths, _ in features)]).cumsum()
        self._idf = idf(len(self._starts) - 1, counts, root=True).astype(np.float32)
        columns = (self._ids.searchsorted(ids).astype(np.int32) for _, ids in features)
        self._columns = np.concatenate([np.empty(0, np.int32), *columns])
        self._lengths = np.sqrt(row_sums(self._starts, np.square(self._idf)[self._columns]) + _FEW_LINKS)

    def features(self, row: int) -> list[int]:
        return list(self._ids[self._columns_of(row)].tolist())

    def profile(self, pages: Iterable[Collection[int]]) -> Array:
        """Sum the vectors of some pages, given the distinct features of each."""
        total = np.zeros(len(self._ids))
        for features in pages:
            places, is_known = find(self._ids, np.array(list(features), np.int64))
            weights = self._idf[places[is_known]]
            total[places[is_known]] += weights / np.sqrt(np.square(weights).sum() + _FEW_LINKS)
        return unit(total)

    def scores(self, profile: Array) -> Array:
        return np.asarray(row_sums(self._starts, (profile * self._idf)[self._columns]) / self._lengths)

    def shared(self, profile: Array, row: int) -> dict[int, float]:
        """Return the features that a row has in common with a profile, each with its weight."""
        columns = self._columns_of(row)
        columns = columns[profile[columns] > 0]
        return dict(zip(self._ids[columns].tolist(), (profile[columns] * self._idf[columns]).tolist(), strict=True))

    def _columns_of(self, row: int) -> Array:
        return self._columns[self._starts[row] : self._starts[row + 1]]


def _host_counts(blocks: Iterable[LinkedPages]) -> tuple[Counts, Counts]:
    """Count the pages of each host, and those of them that link to each page, where that is often."""
    sizes, repeats = Tally(np.int64), Tally(np.int64)
    for block in blocks:
        sizes.add(block.hosts)
        repeats.add(block.uses()[_firsts(block.sources, block.dests)])
    return sizes.counts(), repeats.counts().at_least(MENU_REPEATS)


def _without_menus(block: LinkedPages, sizes: Counts, repeats: Counts) -> LinkedPages:
    """Drop the links that most of a host's pages have, and those of a page to itself."""
    is_menu = repeats.of(block.uses()) > sizes.of(block.hosts)[block.sources] // 2
    return block.links_where(~is_menu & (block.dests != block.pages[block.sources]))


def _features(block: LinkedPages) -> tuple[Array, Array]:
    """Return how many features each page has, and all their ids."""
    outward = block.links_where(block.dest_hosts != block.hosts[block.sources])
    rows = np.concatenate([np.arange(len(block.pages)), block.sources, outward.sources])
    ids = np.concatenate([block.pages, block.dests, outward.dest_hosts])
    kept = _firsts(rows, ids)
    return np.bincount(rows[kept]), ids[kept[rows[kept].argsort(kind="stable")]]


def _firsts(rows: Array, ids: Array) -> Array:
    """Return the places at which an id first occurs for a row."""
    return np.sort(np.unique(_joined(rows, ids), return_index=True)[1])


def _joined(ones: Array, others: Array) -> Array:
    return np.asarray(ones * _MIX + others)
