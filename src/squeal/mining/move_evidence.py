"""Weigh the live pages that a missing page may have become, if it was rewritten or merged into another.

Each of a few candidates gets a row of evidence. A conditional logit model (McFadden, 1974) turns the rows into
probabilities, with "none of them" as one more choice. So equally good candidates take from each other.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from heapq import nlargest
from typing import NamedTuple

import numpy as np

from squeal.mining.carried_text import CarriedText
from squeal.mining.relinks import Relinks
from squeal.mining.successors import Features, cosines, likeness


class Evidence(NamedTuple):
    """What speaks for one candidate. Each value is from 0 to 1."""

    text: float  # the cosine of the two texts
    words: float  # the share of the old page's words that stand together on it
    phrases: float  # the root of the share of the old page's phrases that it has gained
    names: float  # the mean cosine of the titles and of the file names
    path: float
    links: float  # the root of its share of the citers' votes, by anchor or by place
    rule: float  # a rule that was learned from other moves gives its address or its name
    parent: float  # it stands directly above the old page
    cited: float  # its content linked to the old page


# Fitted to the even cases by `benchmarks.moved --parts fit`.
_WEIGHTS = Evidence(text=2.7, words=4.0, phrases=2.9, names=1.4, path=2.1, links=1.9, rule=2.9, parent=2.1, cited=1.4)
_WEIGHT_OF_NONE = 5.8
# Chosen on the same cases.
_SURE = 0.65
_SAME_NAMES = 0.8
_MOST_WORDS = 0.5
_MOST_VOTES = 0.7  # as `Evidence.links`: half of them
_ENDORSED = 0.8  # the least probability of a new page with those votes, and those names or words
# Chosen by judgement, not tuned.
_PLAUSIBLE = 0.05
_MIN_GAIN = 0.1  # of the old page's words or phrases, for an older page to have taken it in
_MIN_PART = 0.04  # of its phrases, for a page to be one of those that it was split into
_BEST_OF_A_KIND = 5  # candidates that each kind of evidence puts forward


class Clues(NamedTuple):
    """A missing page, and what the site's structure says about it."""

    page: Features
    relinks: Relinks
    by_rule: Collection[str]
    parent: str | None  # the address of the page above it, as it is now
    citers: Collection[str]  # likewise, of those whose content linked to it


class Candidate(NamedTuple):
    url: str
    probability: float
    evidence: Evidence
    is_sure: bool

    @property
    def is_plausible(self) -> bool:
        """Whether it is worth offering as a guess. Where the citers or a part of the text went always is."""
        row = self.evidence
        return self.probability >= _PLAUSIBLE or row.links >= _MOST_VOTES or row.phrases**2 >= _MIN_PART


def weigh(
    missing: Sequence[Clues], live: Sequence[Features], former: Callable[[str, str], Features | None]
) -> Iterator[list[Candidate]]:
    """Yield each missing page's candidates, the likeliest first. Yield nothing if there is no live page.

    `former(missing URL, live URL)` gives the live page as it was beside the missing one, or None if it is newer.
    """
    index_of = {page.url: index for index, page in enumerate(live)}
    texts = CarriedText([clues.page for clues in missing], live)
    for clues, similarity in zip(missing, cosines([clues.page for clues in missing], live), strict=False):
        old, votes, parent = clues.page, clues.relinks, clues.parent
        alike = likeness(similarity)
        kinds = [
            {live[n].url: alike[n] for n in np.argsort(-alike)[:_BEST_OF_A_KIND]},
            {live[n].url: similarity["text"][n] for n in np.argsort(-similarity["text"])[:_BEST_OF_A_KIND]},
            texts.holders(old),
            votes.by_anchor,
            votes.by_place,
            {url: alike[index_of[url]] for url in clues.by_rule if url in index_of},
            {parent: 1} if parent else {},
        ]
        rows, newer, changed = {}, set(), set()
        for url in _put_forward(kinds, index_of):
            index = index_of[url]
            page, before = live[index], former(old.url, url)
            phrases = texts.gained_phrases(old, page, before)
            rows[url] = row = Evidence(
                text=float(similarity["text"][index]),
                words=texts.words_together(old, page),
                phrases=math.sqrt(phrases),
                names=float(similarity["title"][index] + similarity["name"][index]) / 2,
                path=float(similarity["path"][index]),
                links=math.sqrt(max(votes.by_anchor.get(url, 0), votes.by_place.get(url, 0))),
                rule=url in clues.by_rule,
                parent=url == parent,
                cited=url in clues.citers,
            )
            if before is None:
                newer.add(url)
            elif row.rule or url in votes.by_anchor or max(phrases, texts.gained_words(old, page, before)) >= _MIN_GAIN:
                changed.add(url)
        yield _ranked(rows, newer, changed)


def _put_forward(kinds: Sequence[Mapping[str, float]], live: Collection[str]) -> list[str]:
    best = (nlargest(_BEST_OF_A_KIND, sorted(url for url in kind if url in live), kind.__getitem__) for kind in kinds)
    return sorted(set().union(*best))


def _ranked(rows: Mapping[str, Evidence], newer: Collection[str], changed: Collection[str]) -> list[Candidate]:
    """Order the candidates, and decide whether the first is the answer.

    A page that stood beside the old one is another page, however alike, unless it is among the `changed`.
    """
    odds = {url: math.exp(np.dot(_WEIGHTS, row) - _WEIGHT_OF_NONE) for url, row in rows.items()}
    total = 1 + sum(odds.values())
    chances = {url: odds[url] / total for url in rows}
    endorsed = [url for url in newer if _is_endorsed(rows[url])]
    if len(endorsed) == 1:
        chances = {url: (1 - _ENDORSED) * chance + _ENDORSED * (url in endorsed) for url, chance in chances.items()}
    best, *others = ranked = sorted(chances, key=chances.__getitem__, reverse=True)
    was_split = any(_is_other_part(rows[url], rows[best]) for url in others if url in newer)
    is_sure = chances[best] >= _SURE and (best in newer or best in changed) and not was_split
    return [Candidate(url, chances[url], rows[url], is_sure and url == best) for url in ranked]


def _is_endorsed(row: Evidence) -> bool:
    """Tell whether the citers treat a page as the old one, and its names or its words bear them out."""
    return row.links >= _MOST_VOTES and (row.names >= _SAME_NAMES or row.words >= _MOST_WORDS)


def _is_other_part(other: Evidence, best: Evidence) -> bool:
    """Tell whether another page has some of the text too, and more of the old page's names and citers."""
    return other.phrases**2 >= _MIN_PART and other.names + other.links > best.names + best.links
