"""How well each passage answers a question.

The constants were chosen on the tuning manuals of `benchmarks.ask`. Results change little near them.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeVar

import numpy as np

from squeal.mining.passages.index import Counts, Index
from squeal.mining.passages.words import Word
from squeal.mining.vectors import Array, idf

_Number = TypeVar("_Number", float, Array)

# BM25F: what a word counts for in each field, against 1 in the text.
_HEADING, _PATH, _SECTION_ANCHORS, _TITLE = 2, 1, 1, 1  # for a passage
_PAGE_TITLE, _PAGE_HEADINGS, _PAGE_ANCHORS = 3, 2, 2
# BM25's k1 for each of the scores: the count at which a word has half of its greatest effect.
_K_PASSAGE, _K_PAGE, _K_CITATIONS, _K_PROXIMITY = 1.6, 4, 1.2, 1.2
_PAGE, _CITATIONS, _PROXIMITY = 0.5, 0.5, 0.6  # against 1 for the passage's own score
_BURSTINESS = 0.3
_RANK = 0.2  # the most that PageRank adds
_SPAM = 0.1
_SHORT, _SHORT_LENGTH = 0.3, 10  # the most that a passage loses by being short, and the terms at which it is half
_FREE_LINKS, _LINK_COST = 2, 3  # a table of contents loses by its further links, for its length
_MEANING = 0.6  # the model's share of the fused score
_LEAST_COSINE = 0.25  # for a passage without any of the words
_SAME_PAGE = 0.85  # by which each further passage of a page is discounted


class WordScores(NamedTuple):
    scores: Array  # 0 for a passage that no word leads to
    weights: dict[Word, float]  # of the words that some passage has


def word_scores(index: Index, counts: Mapping[Word, Counts]) -> WordScores:
    """Score each passage by BM25F, and add the scores of its page and of the passages that link to the page."""
    text_norm, heading_norm, title_norm = map(_norm, (index.length, index.heading_length, index.title_length))
    page_norm = _norm(index.per_page(index.length), b=0.75)
    headings_norm = _norm(index.per_page(index.heading_length * index.starts_section))
    citations_norm = _norm(index.per_cited_page(index.length))

    own, of_page = np.zeros(len(index), np.float32), np.zeros(index.page_count, np.float32)
    is_named, weights = np.zeros(index.page_count, bool), {}
    for word, found in counts.items():
        if not any(field.any() for field in found):
            continue
        title, in_pages = found.title / title_norm, index.per_page(found.text)
        weights[word] = weight = _weight(found, in_pages)
        passage = found.text / text_norm + _HEADING * found.heading / heading_norm + _PATH * found.path
        passage += _SECTION_ANCHORS * np.log1p(found.section_anchors) + _TITLE * title[index.page]
        page = in_pages / page_norm + _PAGE_TITLE * title + _PAGE_ANCHORS * np.log1p(found.page_anchors)
        page += _PAGE_HEADINGS * index.per_page(found.heading * index.starts_section) / headings_norm
        citations = index.per_cited_page(found.text) / citations_norm
        own += weight * _saturated(passage, _K_PASSAGE)
        of_page += weight * (_PAGE * _saturated(page, _K_PAGE) + _CITATIONS * _saturated(citations, _K_CITATIONS))
        is_named |= found.page_anchors > 0
    # A page that has the words only in the links to it is shown by its first passage.
    is_named &= index.per_page(own) == 0
    matches = (own > 0) | (is_named[index.page] & (index.position == 0))
    return WordScores((own + of_page[index.page]) * matches, weights)


def proximity(terms: Sequence[str], weights: Mapping[Word, float]) -> float:
    """Score how near to one another a text has the words, as Büttcher, Clarke and Lushman (2006) do."""
    word_of = {stem: word for word in weights for stem in word}
    places = [(place, word_of[term]) for place, term in enumerate(terms) if term in word_of]
    nearness: dict[Word, float] = dict.fromkeys(weights, 0.0)
    for (start, one), (end, other) in pairwise(places):
        if one != other:
            nearness[one] += weights[other] / (end - start) ** 2
            nearness[other] += weights[one] / (end - start) ** 2
    return _PROXIMITY * sum(min(1, weights[word]) * _saturated(near, _K_PROXIMITY) for word, near in nearness.items())


def priors(index: Index, pagerank: Array, is_spam: Array) -> Array:
    """Return what each passage's score is multiplied by, whatever the question."""
    central = pagerank / (pagerank + np.median(pagerank))
    of_page = np.where(is_spam, _SPAM, 1 + _RANK * central)
    brevity = _SHORT_LENGTH / (_SHORT_LENGTH + index.length)
    link_density = np.maximum(0, index.link_count - _FREE_LINKS) / (index.length + 2 * _SHORT_LENGTH)
    return np.asarray(of_page[index.page] * (1 - _SHORT * brevity) / (1 + _LINK_COST * link_density), np.float32)


def fused(by_words: Array, cosines: Array, page_cosines: Array, is_readable: Array) -> Array:
    """Mix each passage's score by words with its own cosine and its page's, all scaled so that the best is 1.

    A passage that the model cannot read keeps its score by words.
    """
    words, meaning = scaled(by_words), scaled(scaled(cosines) + scaled(page_cosines))
    is_found = (by_words > 0) | (cosines >= _LEAST_COSINE)
    return np.where(is_readable, is_found * ((1 - _MEANING) * words + _MEANING * meaning), words)


def to_embed_first(index: Index, scores: Array, priors: Array, is_missing: Array, limit: int) -> Array:
    """Choose passages to embed for a question: half by its words, and half so that each page soon has some vector."""
    by_words = best(scores * priors * is_missing, limit // 2)
    openings = priors / (1 + index.position) * is_missing
    openings[by_words] = 0
    return np.concatenate([by_words, best(openings, limit - len(by_words))])


def scaled(scores: Array) -> Array:
    return np.asarray(np.maximum(scores, 0) / scores.max(initial=1e-9))


def best(scores: Array, limit: int) -> Array:
    """Return the places of the highest scores above 0, in order."""
    found = np.flatnonzero(scores > 0)
    if 0 < limit < len(found):
        found = found[scores[found] >= np.partition(scores[found], -limit)[-limit]]
    return found[np.argsort(-scores[found], kind="stable")][:limit]


def diversified(index: Index, scores: Array, limit: int) -> dict[int, float]:
    """Return the best passages and their scores, in order. A section gives one, and a page several at a cost."""
    chosen, sections = {}, set()
    of_page: Counter[int] = Counter()
    found = best(scores, 20 * limit)
    columns = found, scores[found], index.section[found], index.page[found]
    for passage, score, section, page in zip(*(column.tolist() for column in columns), strict=True):
        if section not in sections:
            sections.add(section)
            chosen[passage] = score * _SAME_PAGE ** of_page[page]
            of_page[page] += 1
    return dict(sorted(chosen.items(), key=lambda item: -item[1])[:limit])


def _weight(found: Counts, in_pages: Array) -> float:
    """Return a word's IDF, raised by its burstiness: a page repeats its subject, but not a chance word."""
    passages = np.count_nonzero(found.text + found.heading)
    repeats = (in_pages.sum() + 1) / (np.count_nonzero(in_pages) + 1)
    return float(idf(len(found.text), passages, "bm25") * repeats**_BURSTINESS)


def _norm(lengths: Array, b: float = 0.5) -> Array:
    """Return BM25's length normalisation, by which the counts of a field are divided."""
    mean = lengths[lengths > 0].mean() if lengths.any() else 1
    return np.asarray(1 - b + b * lengths / mean, np.float32)


def _saturated(counts: _Number, k: float) -> _Number:
    return counts * (k + 1) / (counts + k)
