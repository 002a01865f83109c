"""One top-level statement or command: what it may do, and what it has done."""

from __future__ import annotations

import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from squeal.errors import Cancelled
from squeal.pages.trust import WrittenHosts
from squeal.settings import USUAL_MAX_FETCHES, Settings
from squeal.store.database import now
from squeal.store.visits import NOW, Page
from squeal.wording import counted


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
    on_status: Callable[[str], None] = lambda _: None  # see `Listener.status`
    tally: Tally = field(default_factory=Tally)
    notices: list[str] = field(default_factory=list)
    fetches: int = 0
    searches: int = 0
    would_fetch: list[str] = field(default_factory=list)
    pages: dict[str, Page] = field(default_factory=dict)  # each URL has one outcome for the whole job
    imports_used: set[str] = field(default_factory=set)  # those of `pages` that come from an archive
    skipped: Counter[str] = field(default_factory=Counter)  # reason -> pages
    failures: list[str] = field(default_factory=list)  # other reasons for a partial answer
    cancellation: threading.Event = field(default_factory=threading.Event)  # set from another thread
    written_hosts: WrittenHosts = field(default_factory=WrittenHosts)

    @property
    def horizon(self) -> int:
        """The time at which the store is read. Times are shown in milliseconds, so it covers a whole one."""
        as_of = self.settings.as_of
        return NOW if as_of is None else round(as_of.timestamp() * 1_000_000) // 1000 * 1000 + 999

    @property
    def gaps(self) -> list[str]:
        """Why the answer is partial; empty if it is complete."""
        skipped = [f"{counted(count, 'page')} skipped: {why}" for why, count in self.skipped.items()]
        return skipped + self.failures

    @property
    def may_fetch(self) -> bool:
        return self.settings.uses_network and not self.dry_run

    @property
    def budget(self) -> int:
        return USUAL_MAX_FETCHES if self.settings.max_fetches is None else self.settings.max_fetches

    @property
    def allowance(self) -> int:
        return max(0, self.budget - self.fetches)

    @property
    def why_skipped(self) -> str:
        budget = f"the budget of {self.budget:,} fetches is spent (raise max-fetches, or run again to go on)"
        return (
            "not stored by the as-of time"
            if self.settings.as_of
            else "offline, and not stored"
            if self.settings.offline
            else budget
        )

    def skip(self, urls: Sequence[str]) -> str:
        """Record that these will not be fetched, and return why."""
        if urls:
            self.skipped[self.why_skipped] += len(urls)
            self.would_fetch += urls if self.dry_run else []
        return self.why_skipped

    @contextmanager
    def using(self, **changes: Any) -> Iterator[None]:
        """Inside, these settings have other values."""
        before, self.settings = self.settings, replace(self.settings, **changes)
        try:
            yield
        finally:
            self.settings = before

    @contextmanager
    def about_the_present(self) -> Iterator[None]:
        """Inside, an imported page is fetched again, even if the statement has used it already."""
        before, self.imports_are_old = self.imports_are_old, True
        while self.imports_used:
            del self.pages[self.imports_used.pop()]
        try:
            yield
        finally:
            self.imports_are_old = before

    @contextmanager
    def optional(self) -> Iterator[None]:
        """For evidence that an application can do without: lacking it does not make the answer partial."""
        skipped, failures, known = self.skipped.copy(), len(self.failures), set(self.pages)
        try:
            yield
        finally:
            self.skipped = skipped
            for failure in self.failures[failures:]:
                self.notice(failure)
            del self.failures[failures:]
            # Forgotten, so that they are reported if the statement turns out to need them.
            for url in [url for url, page in self.pages.items() if page.verdict == "skipped" and url not in known]:
                del self.pages[url]

    def check_cancelled(self) -> None:
        if self.cancellation.is_set():
            raise Cancelled

    def notice(self, text: str) -> None:
        if text not in self.notices:
            self.notices.append(text)

    def rehearsal(self) -> Job:
        """A job that lists what this one would fetch, and is cancelled with it."""
        return Job(
            self.settings,
            self.command_began,
            dry_run=True,
            stored_only=self.stored_only,
            notices=self.notices,
            cancellation=self.cancellation,
        )
