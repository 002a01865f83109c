"""What the relations that ask helpers share: choose whom to ask, gather the claims, and say who was asked."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from squeal.helpers import local
from squeal.helpers.helper import Ability, Backlink, Hit
from squeal.planner.signature import Access, Key
from squeal.relations.relation import Column, Context, Request
from squeal.store import user_tables
from squeal.store.backlinks import LinkKey
from squeal.store.visits import Page

HELPER = Key("helper", kind="value")
CONTRIBUTOR = Column("contributor", "TEXT", "for the `peers` helper, the peers that have it, with commas between")

_DEST = Key("dest_url", "dest_url_id")
BACKWARDS = (
    Access((_DEST,), first_hand=False, pairs_on=("source_url", "source_url_id")),
    Access((Key("anchor", "anchor_value_id", "value"),), first_hand=False),
    Access((Key("anchor", kind="value", by_pattern=True),), first_hand=False),
)

_FEW = 3  # with fewer results than this, another helper is suggested


def words_of(pattern: str) -> str:
    """Return the words that a text must have to match a LIKE pattern."""
    return " ".join(re.split(r"[%\s]+", pattern)).strip()


def link_key(request: Request) -> LinkKey:
    (key,) = request.access.keys
    return "dest_url" if key == _DEST else "anchor_like" if key.by_pattern else "anchor"


@dataclass(frozen=True)
class HelperLookup:
    """The helpers that one request of a relation may ask."""

    context: Context
    asks_local: bool
    outside: Sequence[str] | None  # None for all that are configured

    @classmethod
    def from_helper(cls, context: Context, request: Request, helper: str | None) -> HelperLookup:
        """Choose for `rcontains` and `rlink`, which always ask, unless the values must stay on this machine."""
        asks_local = helper == local.NAME or (helper is None and local.NAME in context.job.settings.helpers)
        if request.stays_local or helper == local.NAME:
            return cls(context, asks_local, ())
        return cls(context, asks_local, None if helper is None else [helper])

    @classmethod
    def for_verifying(cls, context: Context, request: Request) -> HelperLookup:
        """Choose for `page` and `link`, which use the store, and go outside only for values that the user wrote."""
        return cls(context, True, None if request.is_literal else ())

    def search(self, words: str) -> Iterator[tuple[str, Hit]]:
        """Yield (helper, hit) from the outside helpers."""
        if self.outside != () and words:
            for _, helper, hits in self.context.outside.search(self.context.job, [words], self.outside):
                yield from ((helper, hit) for hit in hits)

    def links(self, request: Request, values: Sequence[str]) -> Iterator[tuple[str, Backlink]]:
        """Yield (helper, link) for the links with these destinations or anchors."""
        job, store, (key,) = self.context.job, self.context.store, request.access.keys
        if self.asks_local:
            found = local.links(store, job.read_time, link_key(request), values)
            for partner in request.partners:
                also = {link.source_url for link in local.links(store, job.read_time, "dest_url", [partner])}
                found = [link for link in found if link.source_url in also]
            yield from ((local.NAME, link) for link in found)
        if key != _DEST:
            # No service searches anchors. A page that has the words is the nearest thing to such a claim.
            for value in values:
                anchor = words_of(value) if key.by_pattern else value
                phrase = anchor and '"' + anchor.replace('"', " ") + '"'
                yield from (
                    (helper, Backlink(hit.url, None, anchor, hit.contributor)) for helper, hit in self.search(phrase)
                )
        elif self.outside != ():
            targets = {tuple(sorted({value, *request.partners})): value for value in values}
            for urls, helper, links in self.context.outside.backlinks(job, list(targets), self.outside):
                wanted = targets[urls]
                own = links[urls.index(wanted) :: len(urls)]
                yield from ((helper, link._replace(dest_url=wanted)) for link in own)

    def verify(self, urls: Sequence[str]) -> list[Page]:
        """Fetch pages that were claimed to match. The statement's own conditions then test the claims."""
        self.context.job.written_hosts.add(tables=[user_tables.PAGES])
        return self.context.fetch(list(dict.fromkeys(urls)))

    def report(self, ability: Ability, found: int) -> None:
        """Tell the user who was asked."""
        job, outside = self.context.job, self.context.outside
        asked = [local.NAME] * self.asks_local + outside.enabled(job, ability, self.outside)
        subject = "search results" if ability == "search" else ability
        job.notice(f"{subject} are only as complete as the helpers asked: {', '.join(asked) or 'none'}")
        if self.asks_local and not found:
            self.context.report_empty_store()
        if found < _FEW and self.outside is None and (suggestion := outside.suggestion(job, ability)):
            job.notice(suggestion)
