"""The `peers` helper: colleagues' Squeals, asked through the most promising of them."""

from __future__ import annotations

import secrets
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import cast

from squeal import urls
from squeal.errors import Error, OperationalError
from squeal.helpers import privacy
from squeal.helpers.helper import Backlink, Helper, HelperFailed, Hit, Session, Unanswerable
from squeal.helpers.peering import client, matching
from squeal.helpers.peering.group import Group
from squeal.helpers.peering.messages import (
    MAX_URL,
    MAX_WANTED,
    NO_CONTRIBUTION,
    Contribution,
    Query,
    Result,
    routing_terms,
)
from squeal.helpers.peering.routing import BEST, TTL, merged, quality
from squeal.helpers.session import HttpSession
from squeal.settings import Settings
from squeal.store import peers
from squeal.store.database import SHORT_BUSY_TIMEOUT


class Peers(Helper):
    name = "peers"
    may_store = False  # a colleague may share more at any moment, or take something back

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._down: dict[str, None] = {}  # left alone from then on, so that a statement waits for each only once

    @property
    def key(self) -> str | None:
        return self.settings.peer_key

    async def search(self, session: Session, query: str) -> AsyncIterator[Hit]:
        for result, contributors in await self._ask(cast(HttpSession, session), "search", query):
            yield Hit(result.url, result.title, result.snippet, contributors)

    async def backlinks(self, session: Session, targets: tuple[str, ...]) -> AsyncIterator[Backlink]:
        (target,) = targets
        if len(target) > MAX_URL:
            raise Unanswerable(f"a URL is longer than {MAX_URL:,} characters")
        for result, contributors in await self._ask(cast(HttpSession, session), "backlinks", target):
            yield Backlink(result.url, target, result.title, contributors)

    async def _ask(self, session: HttpSession, kind: str, text: str) -> list[tuple[Result, str]]:
        settings, group = self.settings, Group(session.store, self.settings)
        if not (trusted := group.trusted()):
            raise HelperFailed("there are none: list some in the setting peers, or run squeal peer approve ADDRESS")
        if (privacy_rules := group.privacy_rules()).mentions_secret(text):
            session.notice("not asked about private addresses (see peer-hosts) or URLs with credentials")
            return []
        wanted, seconds = min(session.wanted, MAX_WANTED), settings.peer_deadline
        terms = routing_terms(kind, text)
        avoided = (*self._down, *(address for address, state in group.states().items() if state == peers.REMOVED))
        is_internal = privacy_rules.mentions_private(text)
        query = Query(secrets.token_hex(16), kind, text, terms, TTL, wanted, seconds, avoided, is_internal)
        onward, chosen = group.route(query)
        if not chosen:
            if not self._down:
                session.notice("those on the public Internet are not asked about private addresses")
            return []
        await session.budget.take(self.name)
        try:
            responses = await client.send(settings, onward, chosen, seconds)
        except Error as error:
            raise HelperFailed(str(error)) from None
        response = group.merge_responses(query, _own_quality(session, query), responses)
        self._down.update(dict.fromkeys(failure.address for failure in response.failures))
        for address, reason in response.failures:
            session.mark_partial(f"{address}: {reason}")
        _add_notices(session, group, chosen, response.contributions)
        reached = {*self._down, *chosen, *(part.address for part in response.contributions)}
        if len(chosen) == settings.peer_neighbours and not reached.issuperset(trusted):
            session.notice(f"only the most promising were asked; with peer-neighbours {len(trusted)}, all yours are")
        if kind == "search":
            with suppress(OperationalError), session.store.writing(SHORT_BUSY_TIMEOUT):
                peers.record_search(session.store, text)
        return [(result, _names(holders)) for result, holders in merged(response.contributions)]


def _own_quality(session: HttpSession, query: Query) -> Contribution:
    """Return just the quality of our own results, to measure peers against. The pages are `local`'s to give."""
    found = matching.matches(session.store, session.job, query, lambda *_: True, max_scored=2 * BEST)
    return NO_CONTRIBUTION._replace(quality=quality([match.result for match in found]))


def _names(holders: list[Contribution]) -> str:
    return ", ".join(sorted({holder.name or urls.authority(holder.address) for holder in holders}))


def _add_notices(session: HttpSession, group: Group, chosen: list[str], heard: tuple[Contribution, ...]) -> None:
    states = group.states()
    if any(states.get(part.address) == peers.WAITING for part in heard):
        session.notice("some answered through others, and are asked directly once approved: see squeal peer list")
    for address in chosen:
        if address.startswith("http:") and privacy.is_public(address):
            session.notice(f"the key crosses the Internet unencrypted to {address}; use https")
