"""What a job may do. A policy never changes: work that needs other rules derives a new one."""

from __future__ import annotations

from dataclasses import dataclass, field, fields, replace
from typing import Any

from squeal import urls
from squeal.browser.interface import Steps
from squeal.settings import DEFAULT_MAX_FETCHES, Settings
from squeal.store.database import now
from squeal.store.renderings import steps_text
from squeal.store.visits import NOW, Age

DEFAULT_MAX_AGE = 24 * 3600  # seconds
# These may pass at any moment. `disallowed` is checked against the stored robots.txt, without a request.
RETRIED = ("error", "blocked", "disallowed")


@dataclass(frozen=True)
class Policy:
    settings: Settings
    # Whatever was checked since then counts as fresh, failures too. The statements of a program share it.
    command_began: int = field(default_factory=now)
    dry_run: bool = False  # list what would be fetched, instead of fetching it
    refetch_imports: bool = False  # for work that is about the Web as it is now, and not as it was archived
    stored_only: bool = False  # MSELECT: what is not stored does not exist
    auto_renders_all: bool = False  # for a second look at pages that seem to lack something
    caps_waits: bool = False  # for pages that are only evidence: a host that costs more than max-wait is skipped
    uncapped_sites: frozenset[str] = frozenset()  # those that are waited for even so

    def using(self, **changes: Any) -> Policy:
        """Return a copy in which some fields, or some settings, have other values."""
        own = {each.name: changes.pop(each.name) for each in fields(self) if each.name in changes}
        return replace(self, **own, settings=replace(self.settings, **changes) if changes else self.settings)

    @property
    def read_time(self) -> int:
        """The time at which the store is read. Times are shown in milliseconds, so it covers a whole one."""
        as_of = self.settings.as_of
        return NOW if as_of is None else round(as_of.timestamp() * 1_000_000) // 1000 * 1000 + 999

    @property
    def may_fetch(self) -> bool:
        return self.settings.uses_network and not self.dry_run

    @property
    def shows_latest_attempt(self) -> bool:
        """Whether a page that was asked for shows an error. If not, its last good version stands in."""
        return self.settings.uses_network or self.refetch_imports

    @property
    def budget(self) -> int:
        return DEFAULT_MAX_FETCHES if self.settings.max_fetches is None else self.settings.max_fetches

    @property
    def why_skipped(self) -> str:
        if self.settings.as_of:
            return "not stored by the as-of time"
        if self.settings.offline:
            return "offline, and not stored"
        return f"the budget of {self.budget:,} fetches is spent (raise max-fetches, or run again to go on)"

    def caps_wait_for(self, url: str) -> bool:
        return self.caps_waits and urls.site(url) not in self.uncapped_sites

    @property
    def steps(self) -> Steps:
        return Steps(self.settings.wait_for, self.settings.load_more, self.settings.more_button)

    def render_mode(self, url: str) -> str:
        """Return never, auto or always. Steps can only be taken in a browser, so asking for some means always."""
        mode: str = self.settings.for_site("render", url)
        renders_all = self.auto_renders_all or "#" in url  # only a script gives a route its meaning
        return "always" if any(self.steps) or (mode == "auto" and renders_all) else mode

    def may_reuse(self, url: str, age: Age) -> bool:
        """Tell whether a stored page may answer: it is fresh, and was got in the way that is now asked for."""
        return self.is_fresh(age) and not (self.settings.uses_network and self._lacks_rendering(url, age))

    def may_revalidate(self, url: str, age: Age) -> bool:
        """Tell whether "not modified" would confirm a stored page. An unchanged shell says nothing of its data."""
        return age.steps is None and not self._lacks_rendering(url, age)

    def _lacks_rendering(self, url: str, age: Age) -> bool:
        if age.steps is not None:
            return any(self.steps) and age.steps != steps_text(self.steps)
        mode = self.render_mode(url)
        return bool(age.may_run_scripts) if mode == "always" else mode == "auto" and bool(age.is_shell)

    def is_fresh(self, age: Age) -> bool:
        """Tell whether something stored is good enough to answer with, or must be asked for again."""
        settings = self.settings
        if age.imported and self.refetch_imports and settings.uses_network:
            return False
        if not settings.uses_network or (age.imported and settings.max_age is None):
            return True
        if age.size_limit and age.size_limit < settings.maxpage:
            return False
        if age.checked_at >= self.command_began and not age.imported:
            return age.checked_at <= now()  # or the clock has been put back
        if age.verdict in RETRIED:
            return False
        max_age = DEFAULT_MAX_AGE if settings.max_age is None else settings.max_age
        return max(0, self.command_began - age.checked_at) < max_age * 1_000_000
