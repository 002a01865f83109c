"""What the browser is given and what it gives back. Nothing here is slow to import."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from squeal.document.problems import Kind
from squeal.net.replies import Reply

if TYPE_CHECKING:
    from squeal.net.cookies import RequestCookies


class Steps(NamedTuple):
    """What to do on a page before it is read, besides letting it settle."""

    wait_for: str | None = None  # a CSS selector
    load_more: int = 0  # times to scroll to the end, or to press the button there
    more_button: str | None = None  # a CSS selector, for a button that is not recognised by its words


class PageRequest(NamedTuple):
    """A request that a page makes."""

    url: str
    method: str
    headers: Mapping[str, str]
    body: bytes | None
    cookies: RequestCookies
    on_sent: Callable[[], None] | None = None  # called when its wait for the host is over


# The browser has no network of its own. This makes one request by the usual rules, and follows no redirect.
Send = Callable[[PageRequest], Awaitable[Reply]]


class Loaded(NamedTuple):
    """A request that a page made, and what came of it."""

    url: str
    method: str
    status: int | None
    content_type: str | None
    body: bytes | None  # only of data that a script asked for; not of scripts and styles
    error: str | None = None


class PageWarning(NamedTuple):
    """A reason why a rendered page may lack something."""

    cause: str
    kind: Kind = Kind.OTHER


class Rendering(NamedTuple):
    """The outcome for one page. It has `html`, a `location` or an `error`."""

    html: str | None = None
    loaded: Sequence[Loaded] = ()
    location: str | None = None  # where a script sent the browser
    error: str | None = None
    warnings: Sequence[PageWarning] = ()
