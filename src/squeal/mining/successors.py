"""Decide which live page, if any, is a dead page at a new address.

Pages are compared on four signals: text, title, file name and path. Each is a cosine of TF-IDF vectors.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain, pairwise
from typing import NamedTuple
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from squeal import urls
from squeal.mining.rewrites import stem_of
from squeal.mining.vectors import idf, sublinear_tf

# Tuned on the even cases of benchmarks/moved.py.
_MIN_SCORE = 0.65
_POINTER_DOUBT = 0.85  # noisy-OR: each pointer to a page multiplies the doubt, 1 - score, by this
_WEIGHTS_WITHOUT_TEXT = {"title": 0.3, "name": 0.4, "path": 0.1}  # less than 1 in all: names alone prove less
# Chosen by judgement, not tuned.
_WEIGHTS = {"text": 0.5, "title": 0.2, "name": 0.2, "path": 0.1}
_POINTER_DOUBT_WITHOUT_TEXT = 0.5
_MIN_MARGIN = 0.05  # of the best score over the second
COPY = 0.9  # the similarity of text at which a page that coexisted with the dead one is a copy of it
COPY_CONFIDENCE = 0.75  # the most for such a copy, which is too little for a repair

_WORD = re.compile(r"[^\W_]+")
_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])")
_ROWS_AT_ONCE = 100


class Features:
    """What a page is compared by. For a page that is not yet fetched, the title is the text of a link to it."""

    def __init__(self, url: str, title: str, text: str = "") -> None:
        self.url, self.title, self.text = url, title, text

    @cached_property
    def terms(self) -> dict[str, Counter[str]]:
        path = unquote(urls.path(stem_of(self.url)))
        name = path.rpartition("/")[2]
        return {
            "text": Counter(words_of(self.text)),
            "title": _trigrams(self.title or name),
            "name": _trigrams(name),
            "path": _words_and_bigrams(path),
        }


class MissingPage(NamedTuple):
    page: Features
    alive_until: float  # a page first seen by then coexisted with this one, and so is another page
    pointers: Collection[str] = ()  # where changed links and rewrites lead: a URL once for each kind


class Match(NamedTuple):
    url: str
    confidence: float
    similarity: dict[str, float]  # by signal


def clear_matches(
    missing: Sequence[MissingPage], live: Sequence[Features], first_seen: Sequence[float], signal: str | None = None
) -> dict[str, Match]:
    """Match missing pages to live ones, by all signals or just by `signal`.

    A match is good enough, clear of the runner-up, and mutual: no other missing page fits it better.
    """
    index_of = {page.url: index for index, page in enumerate(live)}
    seen = np.array(first_seen)
    best_fit = np.zeros(len(live))
    chosen = []
    for one, similarity in zip(missing, cosines([one.page for one in missing], live), strict=False):
        weights = {signal: 1} if signal else _WEIGHTS if one.page.text else _WEIGHTS_WITHOUT_TEXT
        doubt = _POINTER_DOUBT if one.page.text else _POINTER_DOUBT_WITHOUT_TEXT
        scores = np.sum([weight * similarity[name] for name, weight in weights.items()], axis=0, dtype=float)
        for index in (index_of[url] for url in one.pointers if url in index_of):
            scores[index] = 1 - (1 - scores[index]) * doubt
        coexisted = seen <= one.alive_until
        # A copy is a match only where no newer page is.
        scores[coexisted] = np.minimum(scores, _MIN_SCORE * (similarity["text"] >= COPY))[coexisted]
        np.maximum(best_fit, scores, out=best_fit)
        best = int(scores.argmax())
        score, margin = float(scores[best]), float(scores[best] - np.delete(scores, best).max(initial=0))
        if score >= _MIN_SCORE and margin >= _MIN_MARGIN:
            # A wide margin removes up to half of the doubt that the score leaves.
            confidence = 1 - (1 - score) * (1 - min(margin, 0.5))
            confidence = round(min(confidence, COPY_CONFIDENCE if coexisted[best] else 0.99), 2)
            signals = {name: float(similarity[name][best]) for name in weights}
            chosen.append((one.page.url, best, score, Match(live[best].url, confidence, signals)))
    return {url: match for url, best, score, match in chosen if score >= best_fit[best]}


def link_likeness(wanted: Sequence[Features], links: Sequence[Features]) -> Iterator[NDArray[np.float32]]:
    """Yield for each wanted page how much each link looks like it."""
    for similarity in cosines(wanted, links):
        yield np.mean([similarity[signal] for signal in ("title", "name", "path")], axis=0)


def closest_links(
    wanted: Sequence[Features], links: Sequence[Features], each: int
) -> Iterator[list[tuple[float, str]]]:
    """Yield for each wanted page the links that look most like it, as (similarity, URL)."""
    for scores in link_likeness(wanted, links):
        yield [(float(scores[n]), links[n].url) for n in np.argsort(-scores, kind="stable")[:each]]


def likeness(similarity: Mapping[str, NDArray[np.float32]]) -> NDArray[np.float32]:
    """Mix the signals as a clear match does."""
    return np.asarray(np.sum([weight * similarity[name] for name, weight in _WEIGHTS.items()], axis=0))


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def _trigrams(text: str) -> Counter[str]:
    """Count character trigrams, which outlast a change in how words are joined or inflected."""
    words = [f" {word} " for word in words_of(text)]
    return Counter(word[start : start + 3] for word in words for start in range(len(word) - 2))


def _words_and_bigrams(text: str) -> Counter[str]:
    """Count pairs of words too, because in so short a text their order matters."""
    words = [word.removesuffix("s") for word in _WORD.findall(_CAMEL_CASE.sub(" ", text).lower())]
    return Counter([*words, *map(" ".join, pairwise(words))])


def cosines(ones: Sequence[Features], others: Sequence[Features]) -> Iterator[Mapping[str, NDArray[np.float32]]]:
    """Yield for each of `ones` its similarity to all `others`, by signal. Yield nothing if either is empty."""
    if not ones or not others:
        return
    vectors = {signal: _tf_idf([page.terms[signal] for page in (*ones, *others)]) for signal in ones[0].terms}
    columns = {signal: matrix[len(ones) :].T.tocsr() for signal, matrix in vectors.items()}
    for start in range(0, len(ones), _ROWS_AT_ONCE):
        end = min(start + _ROWS_AT_ONCE, len(ones))
        block = {signal: (matrix[start:end] @ columns[signal]).toarray() for signal, matrix in vectors.items()}
        for row in range(end - start):
            yield {signal: scores[row] for signal, scores in block.items()}


def _tf_idf(bags: Sequence[Counter[str]]) -> sparse.csr_array[np.float32, tuple[int, int]]:
    ids = {term: number for number, term in enumerate(dict.fromkeys(chain.from_iterable(bags)))}
    terms = np.fromiter(map(ids.__getitem__, chain.from_iterable(bags)), np.int64)
    counts = np.fromiter(chain.from_iterable(bag.values() for bag in bags), np.float32)
    rows = np.repeat(np.arange(len(bags)), list(map(len, bags)))
    weights = sublinear_tf(counts) * idf(len(bags), np.bincount(terms)[terms], "log1p")
    weights /= np.sqrt(np.bincount(rows, weights**2))[rows]
    return sparse.csr_array((weights.astype(np.float32), (rows, terms)), shape=(len(bags), len(ids)))
