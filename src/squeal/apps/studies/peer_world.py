"""Made-up peers over the stored pages: what each holds, what it asks, and what one central index would answer."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from random import Random
from typing import NamedTuple

import numpy as np
from scipy import sparse

from squeal.errors import DataError
from squeal.helpers.peering.messages import MAX_PROFILE, MAX_RELATED, Contribution, Result
from squeal.helpers.peering.routing import BEST, quality
from squeal.mining.peer_scores import leading_terms, page_scores, profile_of, related_terms
from squeal.mining.terms import language_of, terms
from squeal.mining.vectors import Array, term_id
from squeal.relations.relation import Context
from squeal.store.texts import Texts, bags

_COPIES = 2  # of a page, on average, unless the size of a slice is given
_INTEREST = 2  # a peer's subject has this many times the pages that it holds
_KEYWORDS = 10  # of a page: its weightiest terms, from which a query is drawn
_QUERY_TERMS = 2
_DRAWS = 20  # tries for a query that has ten answers


class Question(NamedTuple):
    terms: tuple[int, ...]
    best: frozenset[str]  # the central index's first ten


class World:
    """A peer's subject is the pages nearest to a random one. It holds half of them, and asks about any."""

    def __init__(self, context: Context, size: int, pages_each: int | None, chance: Random) -> None:
        texts = Texts(context.store, context.job)
        self._space, self._urls, self._chance = texts.space, [page.url for page in texts.pages], chance
        rows = np.flatnonzero(np.diff(texts.space.starts))
        if len(rows) < BEST:
            raise DataError(f"a study of peers needs at least {BEST} stored pages with text; crawl or import some")
        self.pages_each = min(pages_each or max(BEST, round(_COPIES * len(rows) / size)), len(rows))
        self._subjects = [self._nearest(rows, chance.choice(rows)) for _ in range(size)]
        self._held = [frozenset(chance.sample(subject, self.pages_each)) for subject in self._subjects]
        self.indexed = sorted(frozenset().union(*self._held))
        self._index(context, texts)
        self._profiles = [profile_of((self._leading[row] for row in sorted(own)), MAX_PROFILE) for own in self._held]

    def question(self, peer: int) -> Question:
        """A new one each time, so that no routing gains by remembering answers."""
        tries = []
        for _ in range(_DRAWS):
            keywords = self._keywords(self._chance.choice(self._subjects[peer]))
            drawn = tuple(self._chance.sample(keywords, min(_QUERY_TERMS, len(keywords))))
            best = sorted(self.scores(drawn).items(), key=lambda item: (-item[1], item[0]))[:BEST]
            tries.append(Question(drawn, frozenset(self._urls[row] for row, _ in best)))
            if len(best) == BEST:
                break
        return max(tries, key=lambda question: len(question.best))

    def scores(self, wanted: Sequence[int]) -> dict[int, float]:
        """Of the pages that some peer holds and that have all the terms, by row."""
        counts = np.zeros((len(self.indexed), len(wanted)))
        for n, term in enumerate(wanted):
            column = np.searchsorted(self._term_ids, np.uint32(term))
            if column < len(self._term_ids) and self._term_ids[column] == term:
                span = slice(*self._counts.indptr[column : column + 2])
                counts[self._counts.indices[span], n] = self._counts.data[span]
        found = np.flatnonzero(counts.all(axis=1))
        in_title = np.zeros(counts.shape, bool)
        for n, term in enumerate(wanted):
            in_title[self._titled.get(term, []), n] = True
        scores = page_scores(counts[found], in_title[found], self._lengths[found])
        return dict(zip(self._rows[found].tolist(), scores.tolist(), strict=True))

    def contribution(self, peer: int, wanted: Sequence[int], scores: dict[int, float]) -> Contribution:
        rows = sorted(scores.keys() & self._held[peer], key=lambda row: (-scores[row], row))[:BEST]
        results = tuple(Result(self._urls[row], scores[row]) for row in rows)
        related = related_terms((self._leading[row] for row in rows), wanted, MAX_RELATED) if rows else ()
        return Contribution(str(peer), "", results, quality(results), related, self._profiles[peer])

    def _nearest(self, rows: Array, centre: int) -> list[int]:
        cosines = self._space.topic_cosines([centre])[rows]
        return list(rows[np.argsort(-cosines, kind="stable")[: _INTEREST * self.pages_each]].tolist())

    def _keywords(self, row: int) -> list[int]:
        space, span = self._space, slice(*self._space.starts[row : row + 2])
        return list(
            space.term_ids[space.columns[span][np.argsort(-space.weights[span], kind="stable")[:_KEYWORDS]]].tolist()
        )

    def _index(self, context: Context, texts: Texts) -> None:
        pages = [texts.pages[row] for row in self.indexed]
        own = bags(context.store, context.job, pages)
        self._rows = np.array(self.indexed)
        self._leading = dict(zip(self.indexed, map(leading_terms, own), strict=True))
        self._lengths = np.array([bag.counts.sum() for bag in own])
        self._term_ids, columns = np.unique(np.concatenate([bag.term_ids for bag in own]), return_inverse=True)
        starts = np.cumsum([0, *(len(bag.counts) for bag in own)])
        self._counts = sparse.csr_array((np.concatenate([bag.counts for bag in own]), columns, starts)).tocsc()
        self._titled: defaultdict[int, list[int]] = defaultdict(list)
        for n, page in enumerate(pages):
            ((title, lang),) = context.store.rows(
                "SELECT coalesce(title, ''), lang FROM squeal_document WHERE id = ?", (page.document_id,)
            )
            for term in terms(title, language_of(title, lang)):
                self._titled[term_id(term)].append(n)
