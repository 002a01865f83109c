"""The browser that a connection renders pages in: when it starts and stops, and which tab a page gets."""

from __future__ import annotations

import asyncio
from contextlib import AsyncExitStack
from typing import TYPE_CHECKING

from squeal.browser.cache import ScriptCache
from squeal.browser.exchange import Rendering, Send, Steps
from squeal.browser.launch import launched
from squeal.browser.traffic import Traffic
from squeal.net.cookies import Cookies
from squeal.net.logins import LocalStorage
from squeal.net.replies import Reply
from squeal.settings import Settings

if TYPE_CHECKING:
    from playwright import async_api

    from squeal.browser.tab import Tab

# Squeal answers a page's requests before they reach the network. These close the network to whatever else there is:
# WebSockets, WebRTC, WebTransport, preconnecting, and the browser's own services.
_NO_NETWORK = (
    "--host-resolver-rules=MAP * ~NOTFOUND",  # addresses too
    "--proxy-server=http://proxy.invalid",
    "--proxy-bypass-list=<-loopback>",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
)
_ARGUMENTS = (
    *_NO_NETWORK,
    "--block-new-web-contents",
    "--blink-settings=imagesEnabled=false",
    "--js-flags=--max-old-space-size=1024",
    "--disable-gpu",
)


class Browser:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._cache = ScriptCache()
        self._free_places = asyncio.Semaphore(settings.tabs)
        self._idle_tabs: list[Tab] = []
        self._running = AsyncExitStack()
        self._starting: asyncio.Task[async_api.Browser] | None = None

    async def render(
        self,
        url: str,
        reply: Reply,
        cookies: Cookies,
        steps: Steps,
        send: Send,
        local_storage: LocalStorage | None = None,
    ) -> Rendering:
        """Show `reply` at `url`, which may have a route after `#`. `cookies` holds those that came with it."""
        async with self._free_places:
            chromium = await self._started()
            from squeal.browser.showing import Showing
            from squeal.browser.tab import Tab

            tab = self._take_idle_tab() or Tab(chromium, self._settings)
            showing = Showing(tab, Traffic(url, reply, send, self._cache), self._settings)
            try:
                return await showing.run(cookies, steps, local_storage or {})
            finally:
                if tab.is_reusable:
                    self._idle_tabs.append(tab)
                else:
                    await tab.close()

    def begin(self) -> None:
        """Start a command: scripts and styles are requested again, unless their max-age has yet to pass."""
        self._cache.forget_stale()

    async def close(self) -> None:
        if self._starting:
            await asyncio.wait([self._starting])
        self._starting = None
        self._idle_tabs.clear()
        await self._running.aclose()

    def _take_idle_tab(self) -> Tab | None:
        self._idle_tabs = [tab for tab in self._idle_tabs if tab.is_reusable]
        return self._idle_tabs.pop() if self._idle_tabs else None

    async def _started(self) -> async_api.Browser:
        # A task of its own, so that a cancelled statement leaves no browser half started.
        if self._starting is None or _has_ended(self._starting):
            self._starting = asyncio.create_task(self._start())
        return await asyncio.shield(self._starting)

    async def _start(self) -> async_api.Browser:
        self._idle_tabs.clear()
        await self._running.aclose()
        return await self._running.enter_async_context(launched(self._settings.browser_path, arguments=_ARGUMENTS))


def _has_ended(start: asyncio.Task[async_api.Browser]) -> bool:
    return start.done() and (start.cancelled() or start.exception() is not None or not start.result().is_connected())
