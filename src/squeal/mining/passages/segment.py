"""A segment is the inverted index of some documents. It never changes, so the index grows by adding segments."""

from __future__ import annotations

import zlib
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

import numpy as np

from squeal.document.article.passages import Passage
from squeal.mining.passages.words import index_terms
from squeal.mining.vectors import Array


class Field(IntEnum):
    """Where a term stands. That decides what its posting's `unit` numbers: a passage, a page or a link."""

    TEXT = 0
    HEADING = 1
    PATH = 2  # the headings above a passage's own
    TITLE = 3  # of a page
    ANCHOR = 4  # of a link


# These are stored as they are. `page` and `passage` are places in the segment's own arrays, and lengths count terms.
PAGE = np.dtype([("document_id", "<i8"), ("language", "S8"), ("title_length", "<u4")])
PASSAGE = np.dtype(
    [
        ("page", "<i4"),
        ("starts_section", "?"),
        ("fragment", "<u4"),
        ("digest", "<i8"),
        ("length", "<u4"),
        ("heading_length", "<u4"),
    ]
)
LINK = np.dtype([("page", "<i4"), ("passage", "<i4"), ("dest_id", "<i8"), ("fragment", "<u4")])
POSTING = np.dtype([("unit", "<i4"), ("field", "u1"), ("count", "u1")])


class Link(NamedTuple):
    dest_id: int
    fragment: str | None
    anchor: str
    heading: str | None  # the nearest one before it


class PageText(NamedTuple):
    """What is indexed of one document."""

    document_id: int
    language: str
    title: str
    passages: Sequence[Passage]
    digests: Sequence[int]  # under which the passages' embeddings are saved
    links: Sequence[Link]


class Segment(NamedTuple):
    """The units of a segment. Its postings are kept apart, since a question needs only a few of them."""

    pages: Array
    passages: Array
    links: Array  # `passage` is -1 for a link outside the article


def build(texts: Iterable[PageText]) -> tuple[Segment, dict[str, bytes]]:
    """Return a segment, and the postings of each of its terms."""
    pages: list[tuple[object, ...]] = []
    passages: list[tuple[object, ...]] = []
    links: list[tuple[object, ...]] = []
    postings = _Postings()
    label_terms = lru_cache(None)(index_terms)  # headings and anchors are repeated a lot
    for page, text in enumerate(texts):
        first, language = len(passages), text.language
        length = postings.add(page, Field.TITLE, label_terms(text.title, language))
        pages.append((text.document_id, language.encode("ascii", "ignore"), length))
        for unit, (passage, digest) in enumerate(zip(text.passages, text.digests, strict=True), first):
            *path, heading = passage.headings or [""]
            postings.add(unit, Field.PATH, label_terms(" ".join(path), language))
            length = postings.add(unit, Field.TEXT, index_terms(passage.text, language))
            heading_length = postings.add(unit, Field.HEADING, label_terms(heading, language))
            passages.append((page, passage.starts_section, _key(passage.fragment), digest, length, heading_length))
        for link, place in zip(text.links, _places(text.links, text.passages), strict=True):
            postings.add(len(links), Field.ANCHOR, label_terms(link.anchor, language))
            links.append((page, -1 if place is None else first + place, link.dest_id, _key(link.fragment)))
    return Segment(np.array(pages, PAGE), np.array(passages, PASSAGE), np.array(links, LINK)), postings.by_term()


def _key(fragment: str | None) -> int:
    """Return a number for a fragment, however it is escaped, and 0 for none."""
    return zlib.crc32(unquote(fragment).encode()) if fragment else 0


def _places(links: Sequence[Link], passages: Sequence[Passage]) -> Iterable[int | None]:
    """Find the passage that holds each link: the first one under the link's heading that has its words."""
    under: dict[str, list[int]] = defaultdict(list)
    for place, passage in enumerate(passages):
        for heading in passage.headings or [""]:
            under[heading].append(place)
    for link in links:
        candidates = under.get(link.heading or "") or under[""]
        yield next((place for place in candidates if link.anchor and link.anchor in passages[place].text), None)


class _Postings:
    def __init__(self) -> None:
        self._numbers: dict[str, int] = defaultdict(lambda: len(self._numbers))
        self._terms, self._counts = array("i"), array("i")
        self._runs: list[tuple[int, int, int]] = []  # a unit, a field, and how many of the terms belong to them

    def add(self, unit: int, field: Field, terms: list[str]) -> int:
        """Record the terms of one field, and return how many there are."""
        counted = Counter(terms)
        self._terms.extend(map(self._numbers.__getitem__, counted))
        self._counts.extend(counted.values())
        self._runs.append((unit, field, len(counted)))
        return len(terms)

    def by_term(self) -> dict[str, bytes]:
        units, fields, sizes = np.array(self._runs, np.int32).reshape(-1, 3).T
        postings = np.empty(len(self._terms), POSTING)
        postings["unit"], postings["field"] = units.repeat(sizes), fields.repeat(sizes)
        postings["count"] = np.minimum(self._counts, 255)
        packed = postings[np.argsort(self._terms, kind="stable")].tobytes()
        ends = (np.bincount(self._terms).cumsum() * POSTING.itemsize).tolist()
        return {term: packed[start:end] for term, start, end in zip(self._numbers, [0, *ends], ends, strict=False)}
