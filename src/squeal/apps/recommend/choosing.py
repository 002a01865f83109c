"""Score the corpus for each folder, and choose pages that are new to their owner and good enough.

The least scores and shares were chosen with the topics of `benchmarks.recommend` in view.
"""

from __future__ import annotations

import heapq
import statistics
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice, takewhile
from typing import NamedTuple

import numpy as np

from squeal import urls
from squeal.apps.recommend.by_links import LinkProfile
from squeal.apps.recommend.interests import Examples
from squeal.apps.similar import social
from squeal.apps.similar.candidates import TERMS_TO_NAME_FROM, shared_words
from squeal.embeddings.embedder import Embedder
from squeal.embeddings.pages import page_vectors
from squeal.mining.dense import unit
from squeal.mining.givealink import Scored
from squeal.mining.profiles import ContentProfile, embedding_scores
from squeal.mining.reranking import reordered
from squeal.mining.vectors import Array
from squeal.store.bodies import describe
from squeal.store.corpus import Corpus
from squeal.store.recommendations import Recommendation
from squeal.wording import some_of

# Scores below these are chance.
_MIN_CONTENT_SCORE = 0.2
_MIN_LINK_SCORE = 0.05
_MIN_SHARE_OF_BEST = 0.25  # the share of a folder's best new score that the others must have


# For the adaptive threshold. No tuning of these is on record.
_MIN_JUDGED = 3  # pages of a cycle, before its precision means anything
_POOR_PRECISION = 0.2
_THRESHOLD_DECAY = 0.8  # in each cycle that is not poor

# A folder that has its fill holds back its next pages from those that they fit clearly worse. Neither value is tuned.
_CYCLES_AHEAD = 5
_CLEARLY_WORSE = 0.9  # as a share of the score


# These bound the work of a model for one folder.
_EMBEDDED = 50  # candidates
_MAX_EXAMPLES = 200

_NAMED = 2  # pages in a reason


class _Candidate(NamedTuple):
    url: str
    score: float
    reason: Callable[[], str]  # costly, and few are needed
    title: str | None = None  # for a page that may not be stored


_Scorer = Callable[[Corpus, Examples], Iterator[_Candidate]]


class Chooser:
    """Chooses each page once, and none that has the same key as one of `known_urls`."""

    def __init__(
        self, corpus: Corpus, known_urls: Collection[str], last_cycle: int, embedder: Embedder | None = None
    ) -> None:
        self._corpus, self._last_cycle, self._embedder = corpus, last_cycle, embedder
        self._known = self._keys(known_urls)

    def choose(self, method: str, folders: Sequence[Examples], limit: int) -> list[Recommendation]:
        """Give each page to the folder that it fits best, until each has `limit` or no more are good enough."""
        corpus, chosen, counts = self._corpus, [], Counter[str]()
        held: dict[str, tuple[float, str]] = {}  # for later: the best score, and whose it is
        ahead = limit * _CYCLES_AHEAD * (len(folders) > 1)

        def queue(examples: Examples, only_holds: bool = False) -> Iterator[tuple[_Candidate, str, bool]]:
            found = self._good_enough(method, examples)
            wanted = (
                islice(found, ahead)
                if only_holds
                else takewhile(lambda _: counts[examples.folder] < limit + ahead, found)
            )
            return ((one, examples.folder, only_holds) for one in wanted)

        # These may get a second turn, in which what was passed over does not count against them.
        second_turns = [queue(one.without_ignored(), True) for one in folders if ahead and one.liked_some_of_late]
        for one, folder, only_holds in heapq.merge(
            *map(queue, folders), *second_turns, key=lambda item: -item[0].score
        ):
            corpus.job.check_cancelled()
            if only_holds or counts[folder] >= limit:
                counts[folder] += not only_holds
                held.setdefault(one.url, (one.score, folder))
                continue
            best, holder = held.get(one.url, (one.score, folder))
            is_free = holder == folder or one.score >= best * _CLEARLY_WORSE
            if is_free and (keys := self._keys([one.url])).isdisjoint(self._known):
                url = corpus.landings([one.url]).get(one.url, one.url)
                page = corpus.outcomes([url]).get(url)
                about = describe(corpus.store, page.document_id if page else None)
                if not (about.noindex or (page and page.verdict == "gone")):
                    self._known |= keys
                    counts[folder] += 1
                    title, score = about.title or one.title, float(f"{one.score:.4g}")
                    chosen.append(Recommendation(url, title, folder, score, method, one.reason(), cycle=0))
        return chosen

    def _good_enough(self, method: str, examples: Examples) -> Iterator[_Candidate]:
        self._corpus.job.check_cancelled()
        scorers: dict[str, _Scorer] = {"content": partial(_by_content, self._embedder), "links": _by_links}
        score = scorers.get(method, partial(_by_collections, method))
        found = (one for one in score(self._corpus, examples) if urls.page_key(one.url) not in self._known)
        best = next((one for one in found if self._keys([one.url]).isdisjoint(self._known)), None)
        if best is None:
            return iter(())
        threshold = max(best.score * _MIN_SHARE_OF_BEST, adaptive_threshold(examples.cycles(method, self._last_cycle)))
        return takewhile(lambda one: one.score >= threshold, chain([best], found))

    def _keys(self, wanted: Collection[str]) -> set[str]:
        return {*map(urls.page_key, wanted), *self._corpus.page_keys(wanted).values()}


def adaptive_threshold(cycles: Iterable[Sequence[tuple[float, bool | None]]]) -> float:
    """Return the score that a page needs, given `Examples.cycles`.

    A poor cycle raises it to the median of what was turned down. Any other eases it, so no folder stays silent.

    >>> adaptive_threshold([[(0.3, False), (0.5, False), (0.6, False)], []])
    0.4
    """
    threshold = 0.0
    for cycle in cycles:
        judged = [liked for _, liked in cycle if liked is not None]
        if len(judged) >= _MIN_JUDGED and sum(judged) < _POOR_PRECISION * len(judged):
            threshold = max(threshold, statistics.median(score for score, liked in cycle if liked is False))
        else:
            threshold *= _THRESHOLD_DECAY
    return threshold


def _by_content(embedder: Embedder | None, corpus: Corpus, examples: Examples) -> Iterator[_Candidate]:
    def reason(row: int, terms: Sequence[int]) -> str:
        return shared_words(map(corpus.words(row).__getitem__, terms))

    if liked := corpus.rows(examples.liked):
        disliked = corpus.rows(examples.disliked)
        profile = ContentProfile(corpus.text_space, liked, disliked)
        scores = profile.scores()
        if embedder and len(liked) + len(disliked) <= _MAX_EXAMPLES:
            scores = _with_embeddings(embedder, corpus, scores, liked, disliked)
        for row, score in _best_first(scores, _MIN_CONTENT_SCORE):
            if terms := profile.shared_terms(row, TERMS_TO_NAME_FROM):
                yield _Candidate(corpus.pages[row].url, score, partial(reason, row, terms))


def _with_embeddings(embedder: Embedder, corpus: Corpus, scores: Array, liked: list[int], disliked: list[int]) -> Array:
    """Reorder the best pages that the model can read, provided that it can read all that were liked."""

    def vectors(rows: Sequence[int]) -> Array:
        return unit(page_vectors(embedder, corpus.store, [corpus.pages[row].document_id for row in rows]))

    if not (wanted := vectors(liked)).any(axis=1).all():
        return scores
    judged, unwanted = {*liked, *disliked}, vectors(disliked)
    best = list(islice((row for row, _ in _best_first(scores, _MIN_CONTENT_SCORE) if row not in judged), _EMBEDDED))
    found = vectors(best)
    is_read = found.any(axis=1)
    rows = np.array(best, np.intp)[is_read]
    added = embedding_scores(found[is_read], wanted, unwanted[unwanted.any(axis=1)])
    return reordered(scores, rows, scores[rows] + added)


def _by_links(corpus: Corpus, examples: Examples) -> Iterator[_Candidate]:
    liked, disliked = (_by_key(corpus, wanted).values() for wanted in (examples.liked, examples.disliked))
    profile = LinkProfile(corpus, liked, disliked)
    for row, score in _best_first(profile.scores(), _MIN_LINK_SCORE):
        yield _Candidate(corpus.pages[row].url, score, partial(profile.reason, row, _NAMED))


def _by_collections(method: str, corpus: Corpus, examples: Examples) -> Iterator[_Candidate]:
    model, liked = social.givealink(corpus), set(_by_key(corpus, examples.liked))

    def reason(found: Scored) -> str:
        filings = model.filings(liked, found.page)
        named = [one.name + (f' under "{one.entry.heading}"' if one.entry.heading else "") for one in filings]
        filed = f"filed with your {filings[0].seed.url} in {some_of(named, _NAMED)}"
        return "; ".join(filter(None, [filed, social.reached_through(model, found)]))

    for found in social.RANKINGS[method](model, liked):
        entry = model.entry(found.page)
        yield _Candidate(entry.url, found.score, partial(reason, found), entry.title)


def _by_key(corpus: Corpus, wanted: Collection[str]) -> dict[str, str]:
    return {key: url for url, key in corpus.page_keys(wanted).items()}


def _best_first(scores: Array, least: float) -> Iterator[tuple[int, float]]:
    rows = np.flatnonzero(scores >= least)
    return ((int(row), float(scores[row])) for row in rows[np.argsort(-scores[rows], kind="stable")])
