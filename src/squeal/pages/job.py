"""A job is one top-level statement or operation: a `Policy` for what it may do, and a record of what it has done."""

from __future__ import annotations

import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from squeal.document.problems import Kind
from squeal.errors import Cancelled, PartialAnswer
from squeal.net.keyring import Keyring
from squeal.pages.credentials import Credentials
from squeal.pages.policy import Policy
from squeal.pages.problems import Problem, summarize
from squeal.pages.trust import WrittenHosts
from squeal.pages.typed import TypedUrls
from squeal.settings import Settings
from squeal.store.database import Row
from squeal.store.visits import Age, Page
from squeal.wording import counted

TIME_IS_UP = "the deadline came (what was fetched is kept, and a crawl or a query goes on if it is run again)"


@dataclass
class Tally:
    """The numbers of pages so far. Progress displays read them from another thread."""

    fetched: int = 0
    reused: int = 0
    failed: int = 0
    waiting: int = 0

    def __add__(self, other: Tally) -> Tally:
        return Tally(self.fetched + other.fetched, self.reused + other.reused, self.failed + other.failed)


@dataclass(eq=False)
class JobState:
    """All that changes while a job runs. The jobs that `Job.using` derives from one another share it."""

    tally: Tally = field(default_factory=Tally)
    fetches: int = 0  # counted against max-fetches
    searches: int = 0  # counted against max-searches
    pages: dict[str, Page] = field(default_factory=dict)  # each URL has one outcome for the whole job
    imports_used: set[str] = field(default_factory=set)  # those of `pages` that come from an archive
    would_fetch: list[str] = field(default_factory=list)  # what a dry run left out
    log_out_links: set[str] = field(default_factory=set)  # those that only their anchors give away
    selectors: dict[str, str] = field(default_factory=dict)  # by URL, for `record` where a statement gives none
    skips_bare_headers: bool = False  # whether `cell` takes a table that has only a header to be empty
    notices: list[str] = field(default_factory=list)
    problems: dict[Problem, None] = field(default_factory=dict)  # a set, in the order in which they were met
    skipped: Counter[str] = field(default_factory=Counter)  # pages that were not fetched, by reason
    failures: list[str] = field(default_factory=list)  # the other reasons for a partial answer


@dataclass(frozen=True)
class Job:
    policy: Policy
    state: JobState = field(default_factory=JobState)
    written_hosts: WrittenHosts = field(default_factory=WrittenHosts)
    typed_urls: TypedUrls = field(default_factory=TypedUrls)
    cancellation: threading.Event = field(default_factory=threading.Event)  # set from another thread
    on_fetching: Callable[[Tally], None] = lambda _: None  # see `Listener.fetching`
    on_status: Callable[[str], None] = lambda _: None  # see `Listener.status`
    time_is_up: threading.Event = field(default_factory=threading.Event)  # once set, it answers from what it has
    keyring: Keyring | None = None  # the connection's, in which renewed cookies outlast the job

    @cached_property
    def credentials(self) -> Credentials:
        keyring = self.keyring or Keyring(self.settings)
        return Credentials(keyring, self.settings.send_header, self.written_hosts, self.typed_urls)

    @property
    def settings(self) -> Settings:
        return self.policy.settings

    @property
    def read_time(self) -> int:
        return self.policy.read_time

    @property
    def tally(self) -> Tally:
        return self.state.tally

    @property
    def fetches_left(self) -> int:
        return 0 if self.time_is_up.is_set() else max(0, self.policy.budget - self.state.fetches)

    @property
    def why_skipped(self) -> str:
        return TIME_IS_UP if self.time_is_up.is_set() and self.policy.may_fetch else self.policy.why_skipped

    @property
    def partial_reasons(self) -> list[str]:
        """The reasons why the answer is partial. A complete answer has none."""
        skipped = [f"{counted(count, 'page')} skipped: {why}" for why, count in self.state.skipped.items()]
        return skipped + self.state.failures + (summarize(self.state.problems) if self.settings.require_ok else [])

    @property
    def notices(self) -> list[str]:
        """The remarks on the answer, with the problems of pages unless those make it partial."""
        return self.state.notices + ([] if self.settings.require_ok else summarize(self.state.problems))

    def using(self, **changes: Any) -> Job:
        """Return the same job under a policy in which some fields, or some settings, have other values."""
        return replace(self, policy=self.policy.using(**changes))

    def as_dry_run(self) -> Job:
        """Return a job that only lists what this one would fetch. It shares the notices and the cancellation."""
        policy, state = self.policy.using(dry_run=True), JobState(notices=self.state.notices)
        return Job(policy, state, self.written_hosts, self.typed_urls, self.cancellation, keyring=self.keyring)

    def may_reuse(self, addresses: Sequence[str], age: Age) -> bool:
        """Tell whether a stored page may answer, given the URL that was asked for and those that it redirected to."""
        if not self.policy.may_reuse(addresses[0], age):
            return False
        if not self.settings.uses_network:
            return True
        wanted = self.credentials.of_page(addresses, is_rendered=age.steps is not None).digest
        # `http://me@host/` is the address of what a password fetched, so it is of no use without one.
        return age.credentials == wanted or (wanted is None and "@" in addresses[0].split("/")[2])

    def check_cancelled(self) -> None:
        if self.cancellation.is_set():
            raise Cancelled

    def notice(self, text: str) -> None:
        if text not in self.state.notices:
            self.state.notices.append(text)

    def report_page(self, url: str, cause: str, kind: Kind = Kind.OTHER) -> None:
        """Say why a page gave fewer rows than expected. Pages with the same cause share one notice."""
        self.state.problems[Problem(url, cause, kind)] = None

    def mark_partial(self, reason: str) -> None:
        if reason not in self.state.failures:
            self.state.failures.append(reason)

    def skip(self, urls: Sequence[str]) -> None:
        """Record that these URLs will not be fetched, which makes the answer partial."""
        if urls:
            self.state.skipped[self.why_skipped] += len(urls)
            self.state.would_fetch += urls if self.policy.dry_run else []

    def require_complete(self, consequence: str) -> None:
        """Refuse to act on a partial answer, unless the user allows it. `consequence` says what was left undone."""
        if reasons := self.partial_reasons:
            refuse_partial(self.settings, [*reasons, consequence])

    @contextmanager
    def optional(self) -> Iterator[None]:
        """Mark a block as gathering evidence that the answer can do without: what it lacks is only a notice."""
        state = self.state
        skipped, failures, known = state.skipped.copy(), len(state.failures), set(state.pages)
        try:
            yield
        finally:
            if state.skipped[TIME_IS_UP] > skipped[TIME_IS_UP]:
                self.notice(f"some pages were not read: {TIME_IS_UP}")
            state.skipped = skipped
            for failure in state.failures[failures:]:
                self.notice(failure)
            del state.failures[failures:]
            # Forgotten, so that they are reported if the statement turns out to need them.
            for url in [url for url, page in state.pages.items() if page.verdict == "skipped" and url not in known]:
                del state.pages[url]


def refuse_partial(
    settings: Settings, reasons: Sequence[str], columns: Iterable[str] = (), rows: Iterable[Row] = ()
) -> None:
    """Raise `PartialAnswer` if there is a reason to, and the setting `allow-partial` is off."""
    if reasons and not settings.allow_partial:
        raise PartialAnswer(reasons, list(columns), list(rows))
