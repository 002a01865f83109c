"""List the peers, and decide who gets the key."""

from __future__ import annotations

import secrets
from collections.abc import Iterable
from typing import NamedTuple

from squeal.errors import ProgrammingError, did_you_mean
from squeal.helpers.peering import client
from squeal.helpers.peering.group import Group
from squeal.helpers.peering.messages import NO_CONTRIBUTION, Query, Response
from squeal.relations.relation import Context
from squeal.settings import Settings, peer_address
from squeal.store import peers
from squeal.store.database import Store


class Peer(NamedTuple):
    address: str
    state: str  # listed, approved, waiting or removed
    name: str | None  # as it calls itself
    via: str | None  # whose response first named it
    status: str | None  # "ok", or why not; None if it was not asked


def list_peers(context: Context) -> list[Peer]:
    """List the known peers. Those that may get the key are asked for their profiles, to see if they answer."""
    job, settings, group = context.job, context.job.settings, Group(context.store, context.job.settings)
    responses: dict[str, Response] = {}
    if settings.peer_key and settings.uses_network and (trusted := group.trusted()):
        query = Query(secrets.token_hex(16), "profile", "", (), 0, 1, settings.peer_deadline)
        sent = context.pages.network(job).run(job, lambda: client.send(settings, query, trusted, query.seconds))
        responses = dict(zip(trusted, sent, strict=True))
        group.merge_responses(query, NO_CONTRIBUTION, sent)
    elif not settings.peer_key:
        job.notice("no peer was asked, as peer-key is not set")
    if not (states := group.states()):
        job.notice("no peer is known: list some in the setting peers, or run squeal peer approve ADDRESS")
    elif "peers" not in settings.helpers:
        job.notice("your queries do not go to these until you add peers to the setting helpers")
    known = {row.address: (row.name or None, row.via) for row in peers.load(context.store, states)}
    return [
        Peer(address, state, *known.get(address, (None, None)), _status(responses.get(address)))
        for address, state in sorted(states.items(), key=lambda item: item[::-1])
    ]


def decide(store: Store, settings: Settings, typed: Iterable[str], state: str) -> list[str]:
    """Approve or remove peers, and return their normalised addresses."""
    known = {*settings.peers, *peers.addresses(store)}
    addresses = list(map(_address, typed))
    for address in addresses:
        if state == peers.REMOVED and address not in known:  # or the peer that was meant would go on getting the key
            raise ProgrammingError(f"no such peer: {address}{did_you_mean(address, known)}; see squeal peer list")
    with store.writing():
        for address in addresses:
            peers.set_state(store, address, state)
    return addresses


def _address(text: str) -> str:
    try:
        return peer_address(text)
    except ValueError as error:
        raise ProgrammingError(f"bad address for a peer: {error}") from None


def _status(response: Response | None) -> str | None:
    if response is None:
        return None
    return "ok" if response.contributions or not response.failures else response.failures[0].reason
