"""Carry queries between simulated peers, and measure the network that their choices make."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from squeal.helpers.peering.messages import Contribution, Query, Response
from squeal.helpers.peering.routing import Acquaintance, Node

FIRST_ACQUAINTANCES = 5


class Outcome(NamedTuple):
    response: Response
    messages: int  # queries sent, repeats included; each has one response
    neighbours: list[int]  # whom the asker chose


class Shape(NamedTuple):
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
    """A peer's address is its number. Every hop takes as long, and a discovered peer is approved at once."""

    def __init__(self, size: int, routing: str, neighbours: int, seed: int) -> None:
        chance = Random(seed)  # the same first acquaintances for every routing
        self.nodes: dict[str, Node] = {}
        for peer in range(size):
            others = chance.sample(range(1, size), min(max(FIRST_ACQUAINTANCES, neighbours), size - 1))
            known = {str((peer + offset) % size): Acquaintance() for offset in others}
            self.nodes[str(peer)] = Node(known, neighbours, chance, routing)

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
            response = self.nodes[call.peer].conclude(call.query, contribution(int(call.peer)), call.responses)
            if call.caller:
                call.caller.responses.append(response)
        return Outcome(response, messages, neighbours)


def shape_of(neighbours: Sequence[Sequence[int]]) -> Shape:
    """Of the undirected graph, as Watts and Strogatz measure it. Paths are between the peers that have one."""
    sources = [peer for peer, chosen in enumerate(neighbours) for _ in chosen]
    targets = [other for chosen in neighbours for other in chosen]
    directed = sparse.csr_array((np.ones(len(sources)), (sources, targets)), (len(neighbours),) * 2)
    graph = (directed + directed.T).sign()
    degrees = graph.sum(axis=1)
    clustering = ((graph @ graph) * graph).sum(axis=1) / np.maximum(degrees * (degrees - 1), 1)
    paths = csgraph.shortest_path(graph, unweighted=True)
    paths = paths[np.isfinite(paths) & (paths > 0)]
    return Shape(float(clustering.mean()), int(paths.max()), float(paths.mean()))
