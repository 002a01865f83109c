"""One top-level statement or command: what it may do, and what it has done."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from squeal import urls
from squeal.errors import Cancelled
from squeal.settings import Settings
from squeal.store.database import now
from squeal.store.visits import NOW, Page

# An address inside a longer text, such as a JSON array of URLs.
_EMBEDDED = re.compile(r"""https?://[^\s"'<>,/?#]+|(?<=")[^\s"'<>,/?#]+(?=["/?#])""", re.IGNORECASE)


@dataclass
class Tally:
    """Pages so far. Progress displays read it from another thread."""

    fetched: int = 0
    reused: int = 0
    failed: int = 0
    waiting: int = 0

    def __add__(self, other: Tally) -> Tally:
        return Tally(self.fetched + other.fetched, self.reused + other.reused, self.failed + other.failed)


@dataclass
class Job:
    settings: Settings
    # Whatever was checked since then counts as fresh, failures too. The statements of a program share it.
    command_began: int = field(default_factory=now)
    dry_run: bool = False  # list in `would_fetch` instead of fetching
    imports_are_old: bool = False  # for work that is about the Web as it is now
    stored_only: bool = False  # MSELECT: what is not stored does not exist
    on_fetching: Callable[[Tally], None] | None = None  # called before each use of the network
    tally: Tally = field(default_factory=Tally)
    notices: list[str] = field(default_factory=list)
    fetches: int = 0
    searches: int = 0
    would_fetch: list[str] = field(default_factory=list)
    pages: dict[str, Page] = field(default_factory=dict)  # each URL has one outcome for the whole job
    skipped: Counter[str] = field(default_factory=Counter)  # reason -> pages
    failures: list[str] = field(default_factory=list)  # other reasons for a partial answer
    cancelled: bool = False  # set from another thread
    private_hosts_used: set[str] = field(default_factory=set)
    _written: list[Callable[[], Iterable[str]]] = field(default_factory=list)
    _written_hosts: set[str] = field(default_factory=set)

    @property
    def horizon(self) -> int:
        """The time at which the store is read. Times are shown in milliseconds, so it covers a whole one."""
        as_of = self.settings.as_of
        return NOW if as_of is None else round(as_of.timestamp() * 1_000_000) // 1000 * 1000 + 999

    @property
    def gaps(self) -> list[str]:
        """Why the answer is partial; empty if it is complete."""
        skipped = [f"{count:,} page{'s' * (count != 1)} skipped: {why}" for why, count in self.skipped.items()]
        return skipped + self.failures

    @property
    def may_fetch(self) -> bool:
        return self.settings.uses_network and not self.dry_run

    @property
    def allowance(self) -> int:
        return max(0, self.settings.max_fetches - self.fetches)

    def skip(self, urls: Sequence[str]) -> str:
        """Record that these will not be fetched, and return why."""
        budget = (
            f"the budget of {self.settings.max_fetches:,} fetches is spent (raise max-fetches, or run again to go on)"
        )
        why = (
            "not stored by the as-of time"
            if self.settings.as_of
            else "offline, and not stored"
            if self.settings.offline
            else budget
        )
        if urls:
            self.skipped[why] += len(urls)
            self.would_fetch += urls if self.dry_run else []
        return why

    def check_cancelled(self) -> None:
        if self.cancelled:
            raise Cancelled

    def notice(self, text: str) -> None:
        if text not in self.notices:
            self.notices.append(text)

    def trust(self, hosts: Callable[[], Iterable[str]]) -> None:
        """Add hosts that the user wrote. They are only worked out if a private address turns up."""
        self._written.append(hosts)

    def written_hosts(self) -> set[str]:
        while self._written:
            self._written_hosts.update(self._written.pop()())
        return self._written_hosts

    def may_be_private(self, host: str) -> bool:
        if allowed := host in self.written_hosts():
            self.private_hosts_used.add(host)
        return allowed


def hosts_written_in(values: Iterable[object]) -> set[str]:
    """The hosts that these values name. '0' and '127.1' are addresses to a URL parser, but not to a person."""
    found = set()
    for text in {value for value in values if isinstance(value, str)}:
        for candidate in (text, *_EMBEDDED.findall(text)):
            host = urls.host(urls.normalize(candidate) or "")
            if host and ("://" in candidate or host in candidate.lower() or "xn--" in host):
                found.add(host)
    return found
