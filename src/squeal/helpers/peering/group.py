"""The peers that this store knows, and which of them may get the key."""

from __future__ import annotations

import json
from collections.abc import Sequence
from contextlib import suppress
from random import Random

from squeal.errors import OperationalError
from squeal.helpers import privacy
from squeal.helpers.peering.discretion import Discretion
from squeal.helpers.peering.messages import Contribution, Query, Response
from squeal.helpers.peering.routing import Acquaintance, Node
from squeal.settings import Settings
from squeal.store import peers, user_tables
from squeal.store.database import Store
from squeal.store.derived import PATIENCE

MAX_WAITING = 100


class Group:
    """It reads the store at every step, since the server and each command learn side by side."""

    def __init__(self, store: Store, settings: Settings) -> None:
        self._store, self._settings = store, settings

    def states(self) -> dict[str, str]:
        """By address: listed, approved, waiting or removed. Removing a peer overrides listing it."""
        stored = peers.states(self._store)
        return stored | {address: "listed" for address in self._settings.peers if stored.get(address) != peers.REMOVED}

    def trusted(self) -> list[str]:
        return sorted(address for address, state in self.states().items() if state in ("listed", peers.APPROVED))

    def discretion(self, also_named: Sequence[str] = ()) -> Discretion:
        found_private = user_tables.written_hosts(self._store, [user_tables.PAGES])
        return Discretion(frozenset((*self._settings.peer_hosts, *also_named)), frozenset(found_private))

    def route(self, query: Query) -> tuple[Query, list[str]]:
        """A private address that was let out still goes to no peer on the public Internet, at any hop."""
        reachable = self.trusted() if self._settings.uses_network else []
        if query.is_internal or privacy.mentions_confidential(query.text):
            reachable = [address for address in reachable if not privacy.is_public(address)]
        return self._node(reachable).route(query, reachable)

    def conclude(self, query: Query, own: Contribution, responses: Sequence[Response]) -> Response:
        heard = [one for response in responses for one in response.contributions]
        down = [one.address for response in responses for one in response.failures]
        states = self.states()
        node = self._node([address for address in (*(one.address for one in heard), *down) if address in states])
        joined = node.conclude(query, own, responses)
        via = {one.address: reply.contributions[0].address for reply in responses for one in reply.contributions[1:]}
        room = max(0, MAX_WAITING - list(states.values()).count(peers.WAITING))
        unwelcome = [address for address in node.known if address not in states][room:]
        rows = [
            peers.Learnt(address, peer.name, via.get(address), _packed(peer))
            for address, peer in node.known.items()
            if address not in unwelcome
        ]
        if rows:
            with suppress(OperationalError), self._store.writing(PATIENCE):  # an answer does not wait for a lesson
                peers.keep(self._store, rows)
        return joined

    def _node(self, addresses: Sequence[str]) -> Node:
        known = {address: Acquaintance() for address in addresses}
        for row in peers.learnt(self._store, addresses):
            known[row.address] = Acquaintance(row.name, *map(dict, json.loads(row.weights)))
        return Node(known, self._settings.peer_neighbours, Random())


def _packed(peer: Acquaintance) -> str:
    profiles = (peer.profile, peer.focused, peer.expanded)
    return json.dumps([[(term, round(weight, 5)) for term, weight in weights.items()] for weights in profiles])
