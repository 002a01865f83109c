"""The group of peers that a store knows: which of them get the key, and which addresses they may hear of."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from random import Random

from squeal import urls
from squeal.errors import OperationalError
from squeal.helpers import privacy
from squeal.helpers.peering.messages import Contribution, Query, Response
from squeal.helpers.peering.routing import KnownPeer, Node
from squeal.settings import Settings
from squeal.store import peers, user_tables
from squeal.store.database import SHORT_BUSY_TIMEOUT, Store

MAX_WAITING = 100  # peers that await approval

# A parameter that lets its bearer in, as in a signed or a reset link.
_TOKEN = re.compile(
    r"[?&;](?:[\w.-]*(?:token|secret|password|passwd|signature|credential|api[_-]?key|sess(?:ion)?[_-]?id)"
    r"|key|sig|pwd|auth|sid|session)=",
    re.IGNORECASE,
)
_MAY_BE_ADDRESS = re.compile(r"[.:]\S|=")
_LONGEST_WORD = 2000  # characters; a longer one is dropped unread


def has_credentials(url: str) -> bool:
    return privacy.without_credentials(url) != url or bool(_TOKEN.search(url))


@dataclass(frozen=True)
class PrivacyRules:
    """Decides which addresses peers must not hear of, without looking up any name."""

    allowed_hosts: frozenset[str] = frozenset()  # private hosts that the user lets peers hear of
    found_private: frozenset[str] = frozenset()  # ordinary names that led to private addresses

    def is_private(self, url: str) -> bool:
        return urls.host(url) in self.found_private or not privacy.is_public(url)

    def is_secret(self, url: str) -> bool:
        """Tell whether peers must not hear of a URL. `.test` is exempt, so that a group can use a replayed web."""
        host = urls.host(url) or ""
        is_made_up = host.endswith(".test") and host not in self.found_private
        return has_credentials(url) or (self.is_private(url) and not is_made_up and host not in self.allowed_hosts)

    def mentions_secret(self, text: str) -> bool:
        return bool(_TOKEN.search(text)) or any(map(self.is_secret, privacy.addresses_in(text)))

    def mentions_private(self, text: str) -> bool:
        """Tell whether a text names any private host, even an allowed one."""
        return any(urls.host(url) in self.allowed_hosts or self.is_private(url) for url in privacy.addresses_in(text))

    def redacted(self, text: str | None) -> str | None:
        def must_go(word: str) -> bool:
            return len(word) > _LONGEST_WORD or self.mentions_secret(word)

        return text and " ".join("…" if _MAY_BE_ADDRESS.search(w) and must_go(w) else w for w in text.split())


class Group:
    """The known peers. The store is read at every step, since the server and each command learn side by side."""

    def __init__(self, store: Store, settings: Settings) -> None:
        self._store, self._settings = store, settings

    def states(self) -> dict[str, str]:
        """Return each address's state: listed, approved, waiting or removed. Removing overrides listing."""
        stored = peers.states(self._store)
        return stored | {address: "listed" for address in self._settings.peers if stored.get(address) != peers.REMOVED}

    def trusted(self) -> list[str]:
        """Return the addresses that may be sent the key."""
        return sorted(address for address, state in self.states().items() if state in ("listed", peers.APPROVED))

    def privacy_rules(self, also_allowed: Sequence[str] = ()) -> PrivacyRules:
        found_private = user_tables.written_hosts(self._store, [user_tables.PAGES])
        return PrivacyRules(frozenset((*self._settings.peer_hosts, *also_allowed)), frozenset(found_private))

    def route(self, query: Query) -> tuple[Query, list[str]]:
        """Choose whom to ask. Even an allowed private address goes to no public peer, at any hop."""
        reachable = self.trusted() if self._settings.uses_network else []
        if query.is_internal or privacy.mentions_confidential(query.text):
            reachable = [address for address in reachable if not privacy.is_public(address)]
        return self._node(reachable).route(query, reachable)

    def merge_responses(self, query: Query, own: Contribution, responses: Sequence[Response]) -> Response:
        """Join the responses to our own contribution, and store what they teach about the peers."""
        heard = [one for response in responses for one in response.contributions]
        down = [one.address for response in responses for one in response.failures]
        states = self.states()
        node = self._node([address for address in (*(one.address for one in heard), *down) if address in states])
        joined = node.merge_responses(query, own, responses)
        via = {one.address: reply.contributions[0].address for reply in responses for one in reply.contributions[1:]}
        room = max(0, MAX_WAITING - list(states.values()).count(peers.WAITING))
        over_limit = [address for address in node.known if address not in states][room:]
        rows = [
            peers.StoredPeer(address, peer.name, via.get(address), _packed(peer))
            for address, peer in node.known.items()
            if address not in over_limit
        ]
        if rows:
            with (
                suppress(OperationalError),
                self._store.writing(SHORT_BUSY_TIMEOUT),
            ):  # learning must not delay the answer
                peers.save(self._store, rows)
        return joined

    def _node(self, addresses: Sequence[str]) -> Node:
        known = {address: KnownPeer() for address in addresses}
        for row in peers.load(self._store, addresses):
            known[row.address] = KnownPeer(row.name, *map(dict, json.loads(row.weights)))
        return Node(known, self._settings.peer_neighbours, Random())


def _packed(peer: KnownPeer) -> str:
    profiles = (peer.profile, peer.focused, peer.expanded)
    return json.dumps([[(term, round(weight, 5)) for term, weight in weights.items()] for weights in profiles])
