"""The segments joined into one index of the pages that are asked about, with the links between those pages."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from squeal.mining.counts import look_up
from squeal.mining.passages.segment import LINK, PAGE, PASSAGE, POSTING, Field, Segment
from squeal.mining.vectors import Array

_PAGES, _PASSAGES, _LINKS = range(3)  # the kinds of unit, in their order in a `Segment`


class Counts(NamedTuple):
    """How often one word occurs in each field. The first four are by passage, and the others by page."""

    text: Array
    heading: Array
    path: Array
    section_anchors: Array  # the links to the passage's fragment
    title: Array
    page_anchors: Array


class Index:
    """Pages are numbered by their place in `document_ids`, and passages by page and then as they stand in it.

    A segment may also hold old versions and the pages of other sites. Those are left out here, so that no
    count depends on how the index grew.
    """

    def __init__(
        self, segments: Mapping[int, Segment], document_ids: Sequence[int], page_at: Mapping[int, int]
    ) -> None:
        """Join the segments, which are given by id. `page_at` gives the page that each URL id leads to."""
        sizes = np.array([(0, 0, 0), *(list(map(len, segment)) for segment in segments.values())]).cumsum(axis=0)
        self._starts = dict(zip(segments, sizes[:-1].tolist(), strict=True))
        pages, passages, links = _joined(segments.values(), sizes[:-1])

        self.page_count = len(document_ids)
        self._page_of_unit = look_up(np.array(document_ids, np.int64), pages["document_id"])
        self.title_length = self._by_page(self._page_of_unit, pages["title_length"])
        self.language = pages["language"][_in_order(self._page_of_unit)].astype(str)  # of each page
        self.languages = [name for name, _ in Counter(self.language.tolist()).most_common()]

        page = self._page_of_unit[passages["page"]]
        units = _in_order(page)
        self._passage_of_unit = np.full(len(passages) + 1, -1)  # the last entry is for unit -1
        self._passage_of_unit[units] = np.arange(len(units))
        self.page = page[units]
        self.position = np.arange(len(units)) - np.searchsorted(self.page, self.page)
        self.digest, self.starts_section = passages["digest"][units], passages["starts_section"][units]
        self.length, self.heading_length = passages["length"][units], passages["heading_length"][units]
        self.section = np.maximum.accumulate(np.arange(len(units)) * self.starts_section)  # its first passage

        self._resolve(links, passages["fragment"][units], page_at)

    def __len__(self) -> int:
        return len(self.page)

    def counts(self, postings: Iterable[tuple[int, bytes]]) -> Counts:
        """Add up the postings of a word, each of which comes with the id of its segment."""
        found = [(self._starts[key], np.frombuffer(packed, POSTING)) for key, packed in postings]
        rows = np.concatenate([np.empty(0, POSTING), *(rows for _, rows in found)])
        starts = np.array([start for start, _ in found], int).reshape(-1, 3).repeat([len(r) for _, r in found], axis=0)

        def of(field: Field, kind: int) -> tuple[Array, Array]:
            chosen = rows["field"] == field
            return rows["unit"][chosen] + starts[chosen, kind], rows["count"][chosen]

        def in_passages(field: Field) -> Array:
            units, counts = of(field, _PASSAGES)
            return _sums(self._passage_of_unit[units], counts, len(self))

        (titles, title_counts), (links, _) = of(Field.TITLE, _PAGES), of(Field.ANCHOR, _LINKS)
        return Counts(
            in_passages(Field.TEXT),
            in_passages(Field.HEADING),
            in_passages(Field.PATH),
            _sums(self._section_of_link[links], None, len(self))[self.section],
            self._by_page(self._page_of_unit[titles], title_counts),
            self._by_page(self._page_of_link[links], None),
        )

    def per_page(self, values: Array) -> Array:
        """Add up, for each page, the values of its passages."""
        some = np.flatnonzero(values != 0)  # few, for most words
        return self._by_page(self.page[some], values[some])

    def per_cited_page(self, values: Array) -> Array:
        """Add up, for each page, the values of the passages that link to it. One with many links counts for less."""
        return self._by_page(self._cited, values[self._citing] * self._citation_weight)

    def _by_page(self, pages: Array, values: Array | None) -> Array:
        return _sums(pages, values, self.page_count)

    def _resolve(self, links: Array, fragments: Array, page_at: Mapping[int, int]) -> None:
        """Find the page and the section that each link leads to, or -1. A page's links to itself do not count."""
        source = self._page_of_unit[links["page"]]
        target = np.array([*page_at.values(), -1])[look_up(np.array(list(page_at), np.int64), links["dest_id"])]
        self._page_of_link = target = np.where((source >= 0) & (source != target), target, -1)

        named = np.flatnonzero(self.starts_section & (fragments != 0))
        place = look_up(_paired(self.page[named], fragments[named]), _paired(target, links["fragment"]))
        self._section_of_link = np.append(named, -1)[place]

        citing = self._passage_of_unit[links["passage"]]
        pairs = np.unique(_paired(citing, target)[(citing >= 0) & (target >= 0)])
        self._citing, self._cited = np.divmod(pairs, 2**32)
        self._citation_weight = np.bincount(self._citing)[self._citing] ** -0.5
        self.link_count = _sums(citing, None, len(self))  # in each passage, wherever they lead


def _joined(segments: Iterable[Segment], starts: Array) -> Segment:
    """Put the segments end to end, and renumber what their rows refer to."""
    parts = [(np.empty(0, PAGE), np.empty(0, PASSAGE), np.empty(0, LINK))]
    for (pages, passages, links), (first_page, first_passage, _) in zip(segments, starts, strict=True):
        passages, links = passages.copy(), links.copy()
        passages["page"] += first_page
        links["page"] += first_page
        links["passage"][links["passage"] >= 0] += first_passage
        parts.append((pages, passages, links))
    return Segment(*map(np.concatenate, zip(*parts, strict=True)))


def _paired(first: Array, second: Array) -> Array:
    """Pack pairs of 32-bit numbers into single keys, which can be sorted and searched."""
    return np.asarray(first.astype(np.int64) * 2**32 + second)


def _in_order(pages: Array) -> Array:
    """Return the units that have a page, sorted by that."""
    return np.argsort(pages, kind="stable")[np.count_nonzero(pages < 0) :]


def _sums(places: Array, values: Array | None, size: int) -> Array:
    """Add each value, or else 1, at its place. Those at -1 are dropped."""
    return np.bincount(places + 1, values, size + 1)[1:].astype(np.float32)
