"""What gets the bytes of one request. `http.py` does it over HTTP; a browser, credentials or a test can wrap that.

A transport is called only after robots.txt, the host's pace and the private-address rule have allowed the request, so
none of them can be forgotten in a new one.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, NamedTuple, Protocol

from squeal.net.pace import WaitBudget
from squeal.net.replies import Reply
from squeal.settings import Settings

if TYPE_CHECKING:
    from squeal.net.cookies import RequestCookies
    from squeal.net.routes import Route


class Request(NamedTuple):
    route: Route
    headers: Mapping[str, str] | None = None
    cookies: RequestCookies | None = None
    first_bytes: int | None = None  # read only so many, instead of applying `maxpage`
    retry: bool = True
    timeout: float | None = None  # seconds, in place of the setting
    wait_budget: WaitBudget | None = None  # set if the page is not worth a long wait for its host
    method: str = "GET"  # only a rendered page's scripts use another
    body: bytes | None = None
    on_sent: Callable[[], None] | None = None  # called when its wait for the host is over


class Transport(Protocol):
    async def send(self, request: Request, on_connected: Callable[[], None]) -> Reply:
        """Make one request, following no redirect, and call `on_connected` just before it is written."""

    async def close(self) -> None: ...


OpenTransport = Callable[[Settings], Transport]  # called on the event loop that will use the transport


def open_http(settings: Settings) -> Transport:
    from squeal.net.http import HttpTransport  # aiohttp is most of the start-up time

    return HttpTransport(settings)
