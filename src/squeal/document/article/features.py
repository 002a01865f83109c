"""What the classifier knows of each block that has text: its own shape, and that of its surroundings.

These are the shallow text features of Kohlschütter et al. (2010), taken also over ancestors and neighbours. After a
change here the model must be trained again, by `benchmarks/train_articles.py`.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator

import numpy as np

from squeal.document.article.blocks import Blocks, Indexes, Numbers
from squeal.document.decoding import Tree
from squeal.document.visible import HEADINGS

_WORDS = re.compile(r"[^\W\d]+|[^\w\s]").findall
_PUNCTUATION = re.compile(r"[.,;?!。，、？！।،](?: |$|(?<![.,;?!]))").findall
# The model was trained on this test, so it cannot follow `numbers.is_currency` as that learns new signs.
_PRICE = re.compile(r"[$€£¥₹円](?:(?<!円) ?\d|(?<=\d[€£円])|(?<=\d [€£円]))").search  # the sign first, for speed
_FULL_STOPS = tuple('.?!:。？！।"”')
_LANDMARKS = ["main", "article", "nav aside footer", "header", "form", "li", "table", "pre"]
_SUMMARIES = 'title,meta[name=description],meta[property="og:description"]'
_TYPE_STATEMENTS = 'script[type="application/ld+json"],meta[property="og:type"]'
_TYPES = re.compile(r'"@type"\s*:\s*"(\w+)"').findall
_PAGE_TYPES = ["article|blogposting", "product", "forum|qapage", "itemlist|collection"]

# These were chosen by judgement.
_OPENING = 100  # characters of a block in which its words are read
_PARAGRAPH = 100  # bytes outside links that make a block prose
_BOX, _COLUMN, _BULK = 0.03, 0.15, 0.5  # shares of the page's text


class Features:
    """The columns for one page. Each has a value for each of `blocks.with_text`."""

    def __init__(self, blocks: Blocks, tree: Tree) -> None:
        self.blocks = blocks
        self._at = blocks.with_text
        self._texts = [blocks.texts[index] for index in self._at.tolist()]
        self._totals = blocks.within(blocks.sizes)
        self._near_ancestors = list(self._find_near_ancestors())
        self._box, self._column, bulk = map(self._outermost_below, (_BOX, _COLUMN, _BULK))
        around_column = blocks.nearest(self._totals >= _COLUMN * self._totals[0])[self._at]
        self._ancestors = [*self._near_ancestors, self._box, self._column, bulk, around_column]
        self._kinds = self._number_kinds()
        self.words = [_opening_words(text) for text in self._texts]
        self._fixed = [*self._of_text(), *self._of_place(), *self._of_boxes(), *self._of_head(tree)]

    def table(self, name_scores: Numbers, word_scores: Numbers) -> Numbers:
        """Return a row for each block with text, given the log-odds that `blocks.names` and `words` each suggest."""
        path = self.blocks.along_path(name_scores)
        first_estimate = 1 / (1 + np.exp(-path[self._at] - word_scores))
        columns = [*self._of_names(path), *self._of_words(word_scores), *self._of_estimate(first_estimate)]
        return np.array([*self._fixed, *columns]).T

    def _of_text(self) -> Iterator[Numbers]:
        blocks, at, texts = self.blocks, self._at, self._texts
        yield np.array([len(_PUNCTUATION(text)) for text in texts]) / blocks.sizes[at]
        yield np.array([text.endswith(_FULL_STOPS) for text in texts], float)
        yield blocks.tagged("p")[at]
        for values in (blocks.sizes[at], blocks.link_sizes[at] / blocks.sizes[at], blocks.tagged(*HEADINGS)[at]):
            yield from (values, _shifted(values, 1), _shifted(values, -1))

    def _of_place(self) -> Iterator[Numbers]:
        blocks, at = self.blocks, self._at
        for tags in _LANDMARKS:
            yield blocks.along_path(blocks.tagged(*tags.split()))[at]
        for values in (blocks.sizes, self._prose()):
            before = (np.cumsum(values) - values) / (values.sum() + 1)
            yield from (before[at], before[at] - before[blocks.headline], self._everywhere(values.sum()))
        yield (at - blocks.headline).astype(float)
        yield self._everywhere(blocks.headline > 0)
        headings = np.cumsum(blocks.tagged("h1", "h2"))
        yield headings[at] - headings[blocks.headline]

    def _of_boxes(self) -> Iterator[Numbers]:
        blocks, totals, prose = self.blocks, self._totals, self._prose()
        counts = Counter(self._texts)
        copies = np.array([counts[text] for text in self._texts], float)
        prices = self._spread(np.array([_PRICE(text, 0, _OPENING) is not None for text in self._texts], float))
        amounts = (
            blocks.link_sizes,
            np.sign(blocks.sizes),
            self._spread(np.sign(copies - 1)) * blocks.sizes,
            blocks.images,
            blocks.controls + blocks.tagged("button"),
            prices,
        )
        densities = [blocks.within(values) / (totals + 1) for values in amounts]
        has_headline = (np.arange(len(blocks)) <= blocks.headline) & (blocks.headline < blocks.ends)
        yield copies
        yield from (self._everywhere(values[0]) for values in densities)
        yield self._everywhere(prose.sum() / totals[0])
        for values in (totals / totals[0], blocks.within(prose) / (prose.sum() + 1), has_headline * 1.0, *densities):
            yield from (values[ancestor] for ancestor in self._ancestors)

    def _of_head(self, tree: Tree) -> Iterator[Numbers]:
        """Yield what the page says of itself: its type, and how far each block repeats its title and description."""
        stated = (one.attr("content") or " ".join(_TYPES(one.text)) for one in tree.select(_TYPE_STATEMENTS))
        types = " ".join(stated).lower()
        yield from (self._everywhere(re.search(pattern, types) is not None) for pattern in _PAGE_TYPES)
        summaries = " ".join(one.attr("content") or one.text for one in tree.select(_SUMMARIES)[:3])
        topic = {word for word in _WORDS(summaries.lower()) if len(word) > 3}
        yield from self._with_averages(np.array([len(words & topic) / (len(words) + 2) for words in self.words]))

    def _of_names(self, path: Numbers) -> Iterator[Numbers]:
        own = path[self._at]
        yield from (own, own - np.average(path, weights=self.blocks.sizes))
        yield from (own - path[ancestor] for ancestor in self._ancestors)

    def _of_words(self, scores: Numbers) -> Iterator[Numbers]:
        yield from self._with_averages(scores)
        for tags in (HEADINGS, ("h1", "h2")):  # the last heading, such as "Related posts", speaks for what follows
            yield scores[np.maximum.accumulate(np.arange(len(scores)) * (self.blocks.tagged(*tags)[self._at] > 0))]
        for ancestor in (self._near_ancestors[-1], self._box, self._column):  # and so does the first line of a box
            yield scores[np.searchsorted(self._at, ancestor)]

    def _of_estimate(self, chances: Numbers) -> Iterator[Numbers]:
        """Yield what a first estimate of each block's chance of being content says of its surroundings."""
        blocks, at, kinds = self.blocks, self._at, self._kinds
        sizes, expected = blocks.sizes[at], blocks.sizes[at] * chances
        inside = blocks.within(self._spread(expected))
        density, share = inside / (self._totals + 1), inside / (inside[0] + 1)
        best = int(np.argmax(inside / (self._totals + inside[0])))  # the subtree with the highest expected F1
        yield from (_shifted(chances, step) for step in range(-2, 3))
        yield from (_window(expected, reach) / (_window(sizes, reach) + 1) for reach in (-10, 10))
        yield from (np.cumsum(expected) / (inside[0] + 1), self._everywhere(inside[0]))
        yield from (chances - density[best], self._everywhere(density[best]))
        yield ((best <= at) & (at < blocks.ends[best])).astype(float)
        of_kind = np.bincount(kinds, expected)[kinds]
        yield from (
            of_kind / np.bincount(kinds, sizes)[kinds],
            of_kind / (inside[0] + 1),
            np.bincount(kinds)[kinds] * 1.0,
        )
        yield from (values[ancestor] for ancestor in self._ancestors for values in (density, share))

    def _with_averages(self, values: Numbers) -> Iterator[Numbers]:
        """Yield a column, and its mean over the text of each ancestor."""
        means = self.blocks.within(self._spread(values) * self.blocks.sizes) / (self._totals + 1)
        yield values
        yield from (means[ancestor] for ancestor in self._ancestors)

    def _number_kinds(self) -> Indexes:
        """Return one number for all the blocks that a template made alike: they and their parents have equal names."""
        names, parents = self.blocks.names, self.blocks.parents
        numbers: dict[object, int] = {}
        return np.array([numbers.setdefault((names[at], names[parents[at]]), len(numbers)) for at in self._at.tolist()])

    def _find_near_ancestors(self) -> Iterator[Indexes]:
        """Yield the three nearest ancestors that add text, from the inside out."""
        blocks, totals, parents = self.blocks, self._totals, self.blocks.parent_array
        larger = parents[blocks.nearest(totals < totals[parents])]
        ancestor = self._at
        for _ in range(3):
            yield (ancestor := larger[ancestor])

    def _outermost_below(self, share: float) -> Indexes:
        """Return, for each block with text, the outermost one around it with less than a share of the page's text."""
        blocks, totals = self.blocks, self._totals
        return blocks.nearest(totals[blocks.parent_array] >= share * totals[0])[self._at]

    def _prose(self) -> Numbers:
        unlinked = self.blocks.sizes - self.blocks.link_sizes
        return np.where(unlinked >= _PARAGRAPH, unlinked, 0)

    def _spread(self, values: Numbers) -> Numbers:
        """Return a column for all blocks from one for those with text."""
        return np.bincount(self._at, values, len(self.blocks)).astype(float)

    def _everywhere(self, value: float) -> Numbers:
        return np.full(len(self._at), value, float)


def _opening_words(text: str) -> set[str]:
    return set(_WORDS(text[:_OPENING].lower()))


def _shifted(values: Numbers, step: int) -> Numbers:
    return values.take(np.arange(step, len(values) + step), mode="clip")


def _window(values: Numbers, reach: int) -> Numbers:
    running = np.cumsum(values)
    return np.asarray(abs(_shifted(running, reach) - running))
