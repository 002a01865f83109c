"""Simulated peers over the stored pages: what each holds and asks, and how its queries travel."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from squeal.errors import DataError
from squeal.helpers.peering.messages import MAX_PROFILE, MAX_RELATED, Contribution, Query, Response, Result
from squeal.helpers.peering.routing import BEST, KnownPeer, Node, quality
from squeal.mining.peer_scores import page_scores, profile_of, related_terms, top_terms
from squeal.mining.terms import language_of, terms
from squeal.mining.vectors import Array, term_id
from squeal.store.bodies import describe
from squeal.store.corpus import Corpus

# These were chosen by judgement, not tuned.
_COPIES = 2  # peers that hold a page, on average, unless the number of pages for each is given
_SUBJECT_SIZE = 2  # a peer's subject has this many times the pages that it holds
_KEYWORDS = 10  # a query is drawn from this many of a page's heaviest terms
_QUERY_TERMS = 2
_DRAWS = 20  # tries for a query that has ten answers
_FIRST_KNOWN = 5  # random peers that each one starts out knowing


class Question(NamedTuple):
    terms: tuple[int, ...]
    best: frozenset[str]  # the central index's first ten


class Workload:
    """The pages and queries of all peers, with a central index of those pages to judge the answers by.

    A peer's subject is the pages nearest to a random one. It holds half of them, and asks about any.
    """

    def __init__(self, corpus: Corpus, size: int, pages_each: int | None, random: Random) -> None:
        self._space, self._urls, self._random = corpus.text_space, [page.url for page in corpus.pages], random
        rows = np.flatnonzero(self._space.topics.any(axis=1))
        if len(rows) < BEST:
            raise DataError(f"a study of peers needs at least {BEST} stored pages with text; crawl or import some")
        self.pages_each = min(pages_each or max(BEST, round(_COPIES * len(rows) / size)), len(rows))
        self._subjects = [self._nearest(rows, random.choice(rows)) for _ in range(size)]
        self._held = [frozenset(random.sample(subject, self.pages_each)) for subject in self._subjects]
        self.indexed = sorted(frozenset().union(*self._held))
        self._index(corpus)
        self._profiles = [profile_of((self._leading[row] for row in sorted(own)), MAX_PROFILE) for own in self._held]

    def question(self, peer: int) -> Question:
        """Draw a query from the peer's subject. It is new each time, so no routing gains by remembering answers."""
        tries = []
        for _ in range(_DRAWS):
            keywords = self._keywords(self._random.choice(self._subjects[peer]))
            drawn = tuple(self._random.sample(keywords, min(_QUERY_TERMS, len(keywords))))
            best = sorted(self.scores(drawn).items(), key=lambda item: (-item[1], item[0]))[:BEST]
            tries.append(Question(drawn, frozenset(self._urls[row] for row, _ in best)))
            if len(best) == BEST:
                break
        return max(tries, key=lambda question: len(question.best))

    def scores(self, wanted: Sequence[int]) -> dict[int, float]:
        """Score the pages that some peer holds and that have all the terms. The keys are rows of the corpus."""
        counts = np.zeros((len(self.indexed), len(wanted)))
        in_title = np.zeros(counts.shape, bool)
        for n, term in enumerate(wanted):
            in_title[self._titled.get(term, []), n] = True
            column = np.searchsorted(self._term_ids, np.uint32(term))
            if column < len(self._term_ids) and self._term_ids[column] == term:
                span = slice(*self._counts.indptr[column : column + 2])
                counts[self._counts.indices[span], n] = self._counts.data[span]
        found = np.flatnonzero(counts.all(axis=1))
        scores = page_scores(counts[found], in_title[found], self._lengths[found])
        return dict(zip(self._rows[found].tolist(), scores.tolist(), strict=True))

    def contribution(self, peer: int, wanted: Sequence[int], scores: dict[int, float]) -> Contribution:
        rows = sorted(scores.keys() & self._held[peer], key=lambda row: (-scores[row], row))[:BEST]
        results = tuple(Result(self._urls[row], scores[row]) for row in rows)
        related = related_terms((self._leading[row] for row in rows), wanted, MAX_RELATED) if rows else ()
        return Contribution(str(peer), "", results, quality(results), related, self._profiles[peer])

    def _nearest(self, rows: Array, centre: int) -> list[int]:
        cosines = self._space.topic_cosines([centre])[rows]
        return list(rows[np.argsort(-cosines, kind="stable")[: _SUBJECT_SIZE * self.pages_each]].tolist())

    def _keywords(self, row: int) -> list[int]:
        _, columns, weights = self._space.vectors([row])
        return list(self._space.term_ids[columns[np.lexsort((columns, -weights))[:_KEYWORDS]]].tolist())

    def _index(self, corpus: Corpus) -> None:
        pages = [corpus.pages[row] for row in self.indexed]
        own = corpus.bags_of(pages)
        self._rows = np.array(self.indexed)
        self._leading = dict(zip(self.indexed, map(top_terms, own), strict=True))
        self._lengths = np.array([bag.counts.sum() for bag in own])
        self._term_ids, columns = np.unique(np.concatenate([bag.term_ids for bag in own]), return_inverse=True)
        starts = np.cumsum([0, *(len(bag.counts) for bag in own)])
        self._counts = sparse.csr_array((np.concatenate([bag.counts for bag in own]), columns, starts)).tocsc()
        self._titled: defaultdict[int, list[int]] = defaultdict(list)
        for n, page in enumerate(pages):
            described = describe(corpus.store, page.document_id)
            title = described.title or ""
            for term in terms(title, language_of(title, described.lang)):
                self._titled[term_id(term)].append(n)


class Outcome(NamedTuple):
    response: Response
    messages: int  # queries sent, repeats included; each has one response
    neighbours: list[int]  # whom the asker chose


class GraphShape(NamedTuple):
    clustering: float
    diameter: int
    mean_path: float


@dataclass
class _Call:
    peer: str
    query: Query
    caller: _Call | None
    responses: list[Response] = field(default_factory=list)


class Network:
    """Peers that pass queries on in memory. Every hop takes as long, and a discovered peer is approved at once."""

    def __init__(self, size: int, routing: str, neighbours: int, seed: int) -> None:
        random = Random(seed)  # the same first acquaintances for every routing
        self.nodes: dict[str, Node] = {}
        for peer in range(size):
            others = random.sample(range(1, size), min(max(_FIRST_KNOWN, neighbours), size - 1))
            known = {str((peer + offset) % size): KnownPeer() for offset in others}
            self.nodes[str(peer)] = Node(known, neighbours, random, routing)

    def ask(self, asker: int, query: Query, contribution: Callable[[int], Contribution]) -> Outcome:
        first = _Call(str(asker), query._replace(asked=(str(asker),)), None)
        waiting, taken, seen = deque([first]), [], set()
        messages, neighbours = 0, []
        while waiting:
            call = waiting.popleft()
            if call.peer in seen:
                continue
            seen.add(call.peer)
            taken.append(call)
            node = self.nodes[call.peer]
            onward, chosen = node.route(call.query, node.known)
            waiting += [_Call(peer, onward, call) for peer in chosen]
            messages += len(chosen)
            if call is first:
                neighbours = list(map(int, chosen))
        for call in reversed(taken):
            response = self.nodes[call.peer].merge_responses(call.query, contribution(int(call.peer)), call.responses)
            if call.caller:
                call.caller.responses.append(response)
        return Outcome(response, messages, neighbours)


def shape_of(neighbours: Sequence[Sequence[int]]) -> GraphShape:
    """Return Watts and Strogatz's small-world measures of the undirected graph. Unconnected pairs are left out."""
    sources = [peer for peer, chosen in enumerate(neighbours) for _ in chosen]
    targets = [other for chosen in neighbours for other in chosen]
    directed = sparse.csr_array((np.ones(len(sources)), (sources, targets)), (len(neighbours),) * 2)
    graph = (directed + directed.T).sign()
    degrees = graph.sum(axis=1)
    clustering = ((graph @ graph) * graph).sum(axis=1) / np.maximum(degrees * (degrees - 1), 1)
    paths = csgraph.shortest_path(graph, unweighted=True)
    paths = paths[np.isfinite(paths) & (paths > 0)]
    return GraphShape(float(clustering.mean()), int(paths.max()), float(paths.mean()))
