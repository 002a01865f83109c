"""How much of a missing page's text a live page holds, and in which section.

A cosine is low when a short page becomes a part of a long one. These measures are shares of the short page alone.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from itertools import takewhile

import numpy as np

from squeal.mining.dense import unit
from squeal.mining.shingles import distinct, is_among, shingles
from squeal.mining.successors import Features, cosines, words_of
from squeal.mining.vectors import idf, sublinear_tf

# All are chosen by judgement, not tuned.
_SHORTEST_STRETCH = 400  # words
_COMMONPLACE = 20  # a phrase on this many pages points to none of them
_WHOLE = 0.95  # of its phrases
_MIN_SECTION_SCORE = 0.4
_MIN_SECTION_LEAD = 0.1  # over the page as a whole


class CarriedText:
    """The words and phrases of some missing pages, weighed by how rare they are on the live ones."""

    def __init__(self, missing: Sequence[Features], live: Sequence[Features]) -> None:
        self._phrases = {page.url: distinct(shingles(page.text)) for page in missing}
        self._holders: defaultdict[int, set[str]] = defaultdict(set)
        sought = distinct(np.concatenate([np.empty(0, np.uint32), *self._phrases.values()]))
        for page in live if len(sought) else ():
            held = shingles(page.text)
            for phrase in held[is_among(held, sought)].tolist():
                self._holders[phrase].add(page.url)
        pages_with = Counter(word for page in live for word in page.terms["text"])
        self._words = {page.url: _word_shares(page.terms["text"], pages_with, len(live)) for page in missing}
        self._phrase_shares = lru_cache(1)(self._share_phrases)  # the missing pages are asked about in turn
        self._phrases_of = cache(lambda page: distinct(shingles(page.text)))

    def holders(self, old: Features) -> dict[str, float]:
        """Return the share of the old page's phrases that each live page holds."""
        held: defaultdict[str, float] = defaultdict(float)
        for phrase, share in self._phrase_shares(old.url).items():
            for url in self._holders[phrase] if len(self._holders[phrase]) < _COMMONPLACE else ():
                held[url] += share
        return held

    def template(self, old: Features, neighbours: Iterable[Features]) -> set[int]:
        """Return the phrases that the old page shared with its neighbours. A copy of the whole page is no neighbour."""
        phrases = self._phrases[old.url]
        shared = [self._shared(old, neighbour) for neighbour in neighbours]
        return set().union(*(some for some in shared if len(some) < _WHOLE * len(phrases)))

    def gained_phrases(self, old: Features, page: Features, before: Features | None, template: set[int]) -> float:
        """Return the share of the old page's phrases that a page holds, and neither held before nor has by template."""
        shares = self._phrase_shares(old.url)
        held = {phrase for phrase in shares.keys() - template if page.url in self._holders[phrase]}
        if held and before:
            held -= self._shared(old, before)
        return sum(map(shares.__getitem__, held))

    def subject_kept(self, old: Features, page: Features, before: Features | None) -> float:
        """Return how much a page's text has come to use those words of the old title that its own title lacks.

        Two pages from one template differ in little but the name of what they describe.
        """
        shares, then = self._words[old.url], old.terms["text"]
        now = page.terms["text"] - before.terms["text"] if before else page.terms["text"]
        lost = shares.keys() & set(words_of(old.title)).difference(words_of(page.title))
        total = sum(shares[word] for word in lost)
        return sum(shares[word] * min(1, now[word] / then[word]) for word in lost) / total if total else 1

    def gained_words(self, old: Features, page: Features, before: Features) -> float:
        """Return the share of the old page's words that a page holds, and did not hold before."""
        now, then = page.terms["text"], before.terms["text"]
        return sum(share for word, share in self._words[old.url].items() if word in now and word not in then)

    def words_together(self, old: Features, page: Features) -> float:
        """Return the largest share of the old page's words in a stretch of a page that is twice as long as it."""
        shares, words = self._words[old.url], words_of(page.text)
        step = max(old.terms["text"].total(), _SHORTEST_STRETCH // 2)
        stretches = (words[start : start + 2 * step] for start in range(0, max(1, len(words) - step), step))
        return max(sum(map(shares.__getitem__, shares.keys() & stretch)) for stretch in stretches)

    def _shared(self, old: Features, other: Features) -> set[int]:
        return set(np.intersect1d(self._phrases[old.url], self._phrases_of(other), assume_unique=True).tolist())

    def _share_phrases(self, url: str) -> dict[int, float]:
        weights = {phrase: 1 / max(1, len(self._holders[phrase])) for phrase in self._phrases[url].tolist()}
        total = sum(weights.values())
        return {phrase: weight / total for phrase, weight in weights.items()}


def _word_shares(counts: Counter[str], pages_with: Counter[str], pages: int) -> dict[str, float]:
    """Return the squares of a text's unit TF-IDF vector, which add up to 1."""
    weights = sublinear_tf(np.array(list(counts.values()))) * idf(pages, [pages_with[word] or 1 for word in counts])
    return dict(zip(counts, (unit(weights) ** 2).tolist(), strict=True))


def matching_section(old: Features, title: str, sections: Sequence[tuple[int, str, str]]) -> int | None:
    """Return the index of the section that the old page became, or None if it is more like the page as a whole.

    A section is given as (level, heading, text), and is compared together with its subsections.
    """
    texts = [f"{heading}\n{text}" for _, heading, text in sections]
    parts = [Features(old.url, title, "\n".join(texts))]
    for index, (level, heading, _) in enumerate(sections):
        inner = sum(1 for _ in takewhile(level.__lt__, (later[0] for later in sections[index + 1 :]))) if level else 0
        parts.append(Features(old.url, heading or title, "\n".join(texts[index : index + 1 + inner])))
    (similarity,) = cosines([old], parts)
    scores = (2 * similarity["text"] + similarity["title"]) / 3
    best = int(scores.argmax())
    is_clear = scores[best] >= max(_MIN_SECTION_SCORE, scores[0] + _MIN_SECTION_LEAD)
    return best - 1 if is_clear and best > 1 else None  # the first section is the top of the page
