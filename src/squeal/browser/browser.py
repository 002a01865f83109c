"""The browser that a connection renders pages in."""

from __future__ import annotations

from squeal.browser.exchange import Rendering, Send, Steps
from squeal.errors import NotSupportedError
from squeal.net.cookies import Cookies
from squeal.net.replies import Reply
from squeal.settings import Settings


class Browser:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    async def render(self, url: str, reply: Reply, cookies: Cookies, steps: Steps, send: Send) -> Rendering:
        """Show `reply` at `url`, which may have a route after `#`. `cookies` holds those that came with it."""
        raise NotSupportedError("rendering")

    async def close(self) -> None:
        pass
