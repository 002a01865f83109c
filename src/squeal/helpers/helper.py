"""The interface of a helper. Ours and those of plug-ins are written against this file alone."""

from __future__ import annotations

from collections.abc import AsyncIterator, Mapping
from typing import Any, ClassVar, Literal, NamedTuple, Protocol

from squeal.net.replies import Reply
from squeal.settings import Settings

Ability = Literal["search", "backlinks", "snapshots"]
Parameters = Mapping[str, str | int]


class Hit(NamedTuple):
    url: str
    title: str | None = None
    snippet: str | None = None
    contributor: str | None = None  # whose result it is, if the helper speaks for several


class Backlink(NamedTuple):
    source_url: str
    dest_url: str | None = None  # None if the service does not say which URL matched
    anchor: str | None = None
    contributor: str | None = None
    excerpt: str | None = None  # the HTML of the post that has the link, which saves fetching its page


class Snapshot(NamedTuple):
    captured_at: str  # 'YYYY-MM-DD HH:MM:SS', UTC
    status: int | None
    snapshot_url: str


class Rate(NamedTuple):
    """A limit of `requests` in any `seconds`."""

    requests: int
    seconds: float


class HelperFailed(Exception):
    """The service is down, throttling or refusing. It is left alone for the rest of the statement."""

    def __init__(self, reason: str, reply: Reply | None = None) -> None:
        super().__init__(reason)
        self.reply = reply


class BadReply(HelperFailed):
    """One request went wrong, as by a time-out or a 5xx. That costs its question, and the next is still asked."""


class Unanswerable(Exception):
    """The service cannot answer this question, though it may answer others."""


class Session(Protocol):
    """Makes a helper's requests, within its rate and the statement's budget."""

    @property
    def wanted(self) -> int:
        """The number of results that will be read, which is a good size for a page."""

    async def get(self, path: str = "", parameters: Parameters | None = None) -> Reply:
        """Request `path` under the base URL. Anything but a success raises `HelperFailed`."""

    async def json(self, path: str = "", parameters: Parameters | None = None) -> Any:
        """Call `get`, and parse the body as JSON."""

    def pause(self, seconds: float) -> None:
        """Hold back the next request, because the service asked for that."""

    def notice(self, text: str) -> None:
        """Tell the user something that does not make the answer partial."""


class Helper:
    """Override any of `search`, `backlinks` and `snapshots` with an async generator.

    Yield results page after page: the caller stops reading when it has enough, and keeps what came before
    a failure. It also normalises URLs, drops repeats, and reports a reply that breaks your code as a failure
    of that question. An instance lasts for one statement.
    """

    name: ClassVar[str]
    base_url: ClassVar[str] = ""  # ours take theirs from the setting `<name>_url`
    may_store: ClassVar[bool] = True  # False if the service's terms forbid keeping results
    conjunctive: ClassVar[bool] = False  # whether `backlinks` can take several targets at once
    advice: ClassVar[Mapping[int, str]] = {}  # what the statuses mean by which this service turns us away
    rate: Rate = Rate(1, 1)

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    @property
    def key(self) -> str | None:
        """A secret to keep out of messages, and out of redirects to other hosts."""
        return getattr(self.settings, f"{self.name}_key", None)

    @property
    def headers(self) -> Mapping[str, str]:
        """Extra request headers, which go to the base URL's host only."""
        return {}

    def search(self, session: Session, query: str) -> AsyncIterator[Hit]:
        """Yield the pages with all the words and "quoted phrases" of `query`, best first."""
        raise NotImplementedError

    def backlinks(self, session: Session, targets: tuple[str, ...]) -> AsyncIterator[Backlink]:
        """Yield the links of pages that may link to all of `targets`. The caller drops those that lead elsewhere."""
        raise NotImplementedError

    def snapshots(self, session: Session, url: str) -> AsyncIterator[Snapshot]:
        """Yield captures from all of the URL's history, in any order. The caller reads them all and thins them."""
        raise NotImplementedError
