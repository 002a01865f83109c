"""Gather the evidence on the live pages that a missing page may have become, if it moved, was rewritten or merged."""

from __future__ import annotations

from collections.abc import Callable, Collection, Container, Iterator, Mapping, Sequence
from enum import Enum, auto
from heapq import nlargest
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from squeal.mining.carried_text import CarriedText
from squeal.mining.relinks import Votes
from squeal.mining.rewrites import name_of
from squeal.mining.successors import Features, cosines, likeness

_BEST_OF_A_KIND = 5  # candidates that each kind of evidence names; chosen by judgement, not tuned


class Age(Enum):
    """How a live page stands to a missing one in time."""

    NEWER = auto()
    UNKNOWN = auto()  # too little of the old site is stored to tell
    OLDER = auto()  # it was stored before the other was seen to be missing
    LINKED_BESIDE = auto()  # it is older, and some page linked to both at once


class Past(NamedTuple):
    """What a live page was while the missing one was alive."""

    age: Age
    page: Features | None = None  # as it was then, if that is stored
    is_parallel: bool = False  # it belongs to another version, language or platform of the same pages


class Evidence(NamedTuple):
    """What speaks for or against one candidate. Each number is from 0 to 1."""

    text: float = 0  # the cosine of the two texts
    words: float = 0  # the share of the old page's words that stand together on it
    gained_words: float = 0  # the share of them that it did not have before
    phrases: float = 0  # the share of the old page's own phrases that it has gained
    subject: float = 1  # how much it has come to use the words of the old title that its own title lacks
    length: float = 1  # of its text, over that of the old page
    names: float = 0  # the mean cosine of the titles and of the file names
    keeps_name: bool = False  # it has the same title, or the same file name
    path: float = 0
    by_anchor: float = 0  # its share of the referrers' votes
    by_place: float = 0
    rule: bool = False  # a rule that was learned from other moves gives its address or its name
    parent: bool = False  # it stands directly above the old page
    cited: bool = False  # its content linked to the old page
    is_match: bool = False  # it is the clear match by text and names
    age: Age = Age.NEWER
    is_parallel: bool = False

    @property
    def votes(self) -> float:
        return max(self.by_anchor, self.by_place)


class Clues(NamedTuple):
    """A missing page, and what the site's structure says about it."""

    page: Features
    votes: Votes
    match: str | None
    by_rule: Collection[str]
    parent: str | None  # the address of the page above it, as it is now
    cited_by: Collection[str]  # likewise, of those whose content linked to it
    past: Callable[[str], Past]  # of the live page at an address


def gather(missing: Sequence[Clues], live: Sequence[Features]) -> Iterator[dict[str, Evidence]]:
    """Yield for each missing page the evidence on its few candidates. Yield nothing if there is no live page."""
    index_of = {page.url: index for index, page in enumerate(live)}
    texts = CarriedText([clues.page for clues in missing], live)
    for clues, similarity in zip(missing, cosines([clues.page for clues in missing], live), strict=False):
        old, votes, alike = clues.page, clues.votes, likeness(similarity)
        kinds = [
            _highest(alike, live),
            _highest(similarity["text"], live),
            texts.holders(old),
            votes.by_anchor,
            votes.by_place,
            {url: alike[index_of[url]] for url in clues.by_rule if url in index_of},
            {url: 1 for url in (clues.parent, clues.match) if url},
        ]
        pasts = {url: clues.past(url) for url in _shortlist(kinds, index_of)}
        template = texts.template(old, (past.page for past in pasts.values() if past.page and not past.is_parallel))
        rows = {}
        for url, past in pasts.items():
            page = live[index_of[url]]
            cosine = {signal: float(values[index_of[url]]) for signal, values in similarity.items()}
            rows[url] = Evidence(
                text=cosine["text"],
                words=texts.words_together(old, page),
                gained_words=texts.gained_words(old, page, past.page) if past.page else 0,
                phrases=texts.gained_phrases(old, page, past.page, template),
                subject=texts.subject_kept(old, page, past.page),
                length=min(1, len(page.text) / len(old.text)),
                names=(cosine["title"] + cosine["name"]) / 2,
                keeps_name=name_of(url) == name_of(old.url) or page.title == old.title != "",
                path=cosine["path"],
                by_anchor=votes.by_anchor.get(url, 0),
                by_place=votes.by_place.get(url, 0),
                rule=url in clues.by_rule,
                parent=url == clues.parent,
                cited=url in clues.cited_by,
                is_match=url == clues.match,
                age=past.age,
                is_parallel=past.is_parallel,
            )
        yield rows


def _highest(scores: NDArray[np.float32], live: Sequence[Features]) -> dict[str, float]:
    return {live[index].url: scores[index] for index in np.argsort(-scores)[:_BEST_OF_A_KIND]}


def _shortlist(kinds: Sequence[Mapping[str, float]], live: Container[str]) -> list[str]:
    best = (nlargest(_BEST_OF_A_KIND, sorted(url for url in kind if url in live), kind.__getitem__) for kind in kinds)
    return sorted(set().union(*best))
