"""6S's adaptive routing: whom a peer asks, what it learns from the responses, and what it passes back. No I/O."""

from __future__ import annotations

import heapq
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from random import Random

from squeal.helpers.peering.messages import (
    MAX_PEERS,
    MAX_RESULTS,
    NO_CONTRIBUTION,
    Contribution,
    Failure,
    Query,
    Response,
    Result,
)

# Real peers use the first. The others are there to be compared with it.
ROUTINGS = ("learned", "profiles-only", "greedy", "random-known")

# Tuned with benchmarks/peers.py: with one hop nobody is discovered, and with three, chance does as well.
TTL = 2
# The rules are those of Menczer's tutorial on Web mining. It gives no values; these are recalled from 6S, not tuned.
GAMMA = 0.3  # the learning rate
ALPHA = 0.8  # the focused profile's share of a peer's score
BEST = 10  # results that a peer is judged by
MAX_WEIGHTS = 1000  # in each profile of each peer; the longest untouched go first

_TIME_PASSED_ON = 0.75  # the rest is for the way back, so that a slow peer costs only its own part
_REMEMBERED_IDS = 10_000


@dataclass(slots=True)
class KnownPeer:
    """What is known of another peer. Its own `profile` is where a focused weight starts."""

    name: str = ""
    profile: Mapping[int, float] = field(default_factory=dict)
    focused: dict[int, float] = field(default_factory=dict)
    expanded: dict[int, float] = field(default_factory=dict)

    def score(self, terms: Iterable[int]) -> float:
        """Return how promising this peer is for a query: the sigma of the routing rule."""
        total = 0.0
        for term in terms:
            focused = self.focused.get(term)
            total += ALPHA * (self.profile.get(term, 0.0) if focused is None else focused)
            total += (1 - ALPHA) * self.expanded.get(term, 0.0)
        return total

    def update_profile(self, profile: Mapping[int, float]) -> None:
        """Move the focused weights with the profile, or old weights would hide what the peer has crawled since."""
        if profile is not self.profile:
            for term in self.focused:
                self.focused[term] += profile.get(term, 0.0) - self.profile.get(term, 0.0)
            self.profile = profile

    def reinforce(self, terms: Iterable[int], related: Iterable[int], theirs: float, ours: float) -> None:
        """Apply the reinforcement rule. Related terms are learned only from a peer that did better than we did."""
        reward = (theirs + 1) / (ours + 1) - 1
        for term in terms:
            self.focused[term] = (1 - GAMMA) * self.focused.pop(term, self.profile.get(term, 0.0)) + GAMMA * reward
        for term in related if reward > 0 else ():
            self.expanded[term] = (1 - GAMMA) * self.expanded.pop(term, 0.0) + GAMMA * reward
        for weights in (self.focused, self.expanded):
            while len(weights) > MAX_WEIGHTS:
                del weights[next(iter(weights))]


@dataclass
class Node:
    """One peer's router. The server, the helper and the study all `route` a query, send it and `merge_responses`."""

    known: dict[str, KnownPeer]
    neighbours: int
    random: Random
    routing: str = "learned"

    def route(self, query: Query, reachable: Iterable[str]) -> tuple[Query, list[str]]:
        """Return the query to pass on, and to whom. Chance settles ties, which is how new peers get tried."""
        if query.ttl == 0:
            return query, []
        asked = set(query.asked)
        left = [address for address in reachable if address not in asked]
        if self.routing == "random-known":
            chosen = self.random.sample(left, min(self.neighbours, len(left)))
        else:
            known, terms, tie_breaker = self.known, query.terms, self.random.random
            chosen = heapq.nlargest(self.neighbours, left, key=lambda peer: (known[peer].score(terms), tie_breaker()))
        onward = query._replace(
            ttl=query.ttl - 1, seconds=query.seconds * _TIME_PASSED_ON, asked=(*query.asked, *chosen)[-MAX_PEERS:]
        )
        return onward, chosen

    def merge_responses(self, query: Query, own: Contribution, responses: Sequence[Response]) -> Response:
        """Learn from the responses, meet the peers in them, and join them to our own contribution."""
        heard: dict[str, Contribution] = {}
        direct = [part for response in responses for part in response.contributions[:1]]
        relayed = [part for response in responses for part in response.contributions[1:]]
        for part in direct + relayed:  # a peer's own word goes before another's about it
            heard.setdefault(part.address, part)
        failures = {one.address: one for response in responses for one in response.failures if one.address not in heard}
        parts = list(islice(heard.values(), MAX_PEERS - 1))
        for part in parts:
            self._learn(query, part, own.quality)
        # A peer that is down loses its profile, and so its place, until it is heard from again.
        # That another peer cannot reach it says nothing about whether we can.
        down = {one.address for response in responses if not response.contributions for one in response.failures}
        for address in down & failures.keys() & self.known.keys():
            self._learn(query, NO_CONTRIBUTION._replace(address=address, name=self.known[address].name), own.quality)
        return Response(_trimmed([own, *parts], query.wanted), tuple(islice(failures.values(), MAX_PEERS)))

    def _learn(self, query: Query, part: Contribution, ours: float) -> None:
        peer = self.known.get(part.address) or self.known.setdefault(part.address, KnownPeer())
        peer.name = part.name
        if self.routing in ("learned", "profiles-only"):
            peer.update_profile(part.profile)
        if self.routing == "learned":
            peer.reinforce(query.terms, part.related, part.quality, ours)
        elif self.routing == "greedy":
            peer.focused.update(dict.fromkeys(query.terms, part.quality))


class RecentQueries:
    """The ids of recent queries, so that one that arrives twice is answered once."""

    def __init__(self) -> None:
        self._ids: dict[str, None] = {}

    def is_repeat(self, query: Query) -> bool:
        if query.id in self._ids:
            return True
        self._ids[query.id] = None
        if len(self._ids) > _REMEMBERED_IDS:
            del self._ids[next(iter(self._ids))]
        return False


def failed(address: str, reason: str) -> Response:
    return Response(failures=(Failure(address, reason),))


def quality(results: Sequence[Result]) -> float:
    """Return the mean score of the best ten. A missing one counts 0, or one lucky page would beat ten good ones."""
    return sum(result.score for result in results[:BEST]) / BEST


def merged(contributions: Iterable[Contribution]) -> list[tuple[Result, list[Contribution]]]:
    """Return each page once, best first, with the peers that have it."""
    best: dict[str, Result] = {}
    holders: dict[str, dict[str, Contribution]] = {}
    for part in contributions:
        for result in part.results:
            holders.setdefault(result.url, {})[part.address] = part
            if result.url not in best or result.score > best[result.url].score:
                best[result.url] = result
    ranked = sorted(best.values(), key=lambda result: (-result.score, result.url))
    return [(result, list(holders[result.url].values())) for result in ranked]


def _trimmed(parts: list[Contribution], wanted: int) -> tuple[Contribution, ...]:
    """Keep only the best pages, but every contributor, so that it can be discovered."""
    if sum(len(part.results) for part in parts) <= wanted:
        return tuple(parts)
    kept: dict[str, list[Result]] = {part.address: [] for part in parts}
    for result, holders in merged(parts)[:wanted]:
        for holder in holders[: MAX_RESULTS // wanted]:
            kept[holder.address].append(result)
    return tuple(part._replace(results=tuple(kept[part.address])) for part in parts)
