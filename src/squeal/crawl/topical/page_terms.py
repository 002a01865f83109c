"""A page as a sequence of term ids, with each link's place in that sequence."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from squeal.document.base import Contexts
from squeal.mining.function_words import FUNCTION_WORDS
from squeal.mining.terms import UNSPACED, language_of, stems, words
from squeal.mining.vectors import term_id

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]

# No tuning of these is on record.
_REACH = 100  # terms on each side of a link; its parent may be the whole page
_OPENING = 50  # terms; the title and the first lines say what a page is about
_OPENING_EXTRA = 4
_MAX_LABEL = 100  # characters


@dataclass(frozen=True)
class PageTerms:
    language: str
    terms: Integers
    own_length: int  # see `Contexts`
    urls: list[str]  # of the links, in order, with repeats
    anchors: Integers  # a start and an end for each link
    parents: Integers  # likewise, of its parent element
    labels: Sequence[str] = ()  # the start of each anchor, as it is written

    @cached_property
    def counts(self) -> tuple[Integers, Integers]:
        """The distinct terms of its own text, and how often each occurs. Those of the opening count extra."""
        own = self.terms[: self.own_length]
        opening = own[: min(_OPENING, len(own) // 4)]
        distinct, counts = np.unique(np.concatenate([own, np.tile(opening, _OPENING_EXTRA)]), return_counts=True)
        return distinct, counts

    def around(self, reach: int) -> Integers:
        """Return the span of each anchor with so many terms on either side."""
        is_own = self.anchors[:, :1] < self.own_length
        return np.where(is_own, np.clip(self.anchors + np.array([-reach, reach]), 0, self.own_length), self.anchors)


def read(contexts: Contexts, declared_language: str | None, lone: Collection[str] = ()) -> PageTerms:
    """Stem a page's words. A pair of characters that holds one of `lone` counts as that one-character word."""
    text, own_length, links = contexts
    language = language_of(text, declared_language)
    common = FUNCTION_WORDS.get(language, ())
    found: list[str] = []
    place = {0: 0}
    for start, end in pairwise(sorted({0, own_length, len(text)}.union(*(link[1:] for link in links)))):
        found += [word for word in words(text[start:end]) if word not in common]
        place[end] = len(found)
    for character in lone:
        found = [character if character in word else word for word in found]
    spans = np.array([[place[offset] for offset in link[1:]] for link in links], np.int64).reshape(-1, 4)
    anchors = np.minimum(spans[:, :2], spans[:, :1] + _REACH)
    parents = np.clip(spans[:, 2:], anchors[:, :1] - _REACH, anchors[:, 1:] + _REACH)
    urls = [link.url for link in links]
    labels = [text[link.start : min(link.end, link.start + _MAX_LABEL)] for link in links]
    return PageTerms(language, term_ids(found, language), place[own_length], urls, anchors, parents, labels)


def lone_characters(text: str) -> list[str]:
    """Return the words of a text that are one character of a script without spaces."""
    return [word for word in words(text) if re.fullmatch(f"[{UNSPACED}]", word)]


def term_ids_in(text: str, language: str) -> Integers:
    """Return the term ids of a text without its function words, unless it has no others."""
    found, common = words(text), FUNCTION_WORDS.get(language, ())
    return term_ids([word for word in found if word not in common] or found, language)


def term_ids(found: Sequence[str], language: str) -> Integers:
    distinct = list(set(found))
    number = {word: term_id(stem) for word, stem in zip(distinct, stems(distinct, language), strict=True)}
    return np.fromiter(map(number.__getitem__, found), np.int64, len(found))
