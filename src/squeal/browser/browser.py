"""The browser that a connection renders pages in: when it starts and stops, and which tab a page gets."""

from __future__ import annotations

import asyncio
from contextlib import AsyncExitStack
from typing import TYPE_CHECKING

from squeal.browser.cache import ScriptCache
from squeal.browser.cookies import PageCookies
from squeal.browser.interface import Rendering, Send, Steps
from squeal.browser.launch import launched
from squeal.browser.switches import SWITCHES
from squeal.browser.traffic import Traffic
from squeal.net.logins import LocalStorage
from squeal.net.replies import Reply
from squeal.settings import Settings

if TYPE_CHECKING:
    from playwright import async_api

    from squeal.browser.tab import Tab

_ATTEMPTS = 2  # a browser that dies takes all its pages with it, and at most one of them is to blame
_ANSWER_TIMEOUT = 30


class Browser:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._cache = ScriptCache()
        self._free_places = asyncio.Semaphore(settings.tabs)
        self._idle_tabs: list[Tab] = []
        self._running = AsyncExitStack()
        self._starting: asyncio.Task[async_api.Browser] | None = None
        self._dead: async_api.Browser | None = None

    async def render(
        self,
        url: str,
        reply: Reply,
        cookies: PageCookies,
        steps: Steps,
        send: Send,
        local_storage: LocalStorage | None = None,
        credentials: str | None = None,
    ) -> Rendering:
        """Show `reply` at `url`, which may have a route after `#`. `cookies` holds those that came with it."""
        async with self._free_places:
            for _ in range(_ATTEMPTS):
                chromium = await self._started()
                traffic = Traffic(url, reply, send, self._cache, credentials)
                rendering = await self._show(chromium, traffic, cookies, steps, local_storage or {})
                if not rendering.error or await _answers(chromium):
                    break
                self._dead = chromium
            return rendering

    def begin(self) -> None:
        """Start a command: scripts and styles are requested again, unless their max-age has yet to pass."""
        self._cache.forget_stale()

    async def close(self) -> None:
        if self._starting:
            await asyncio.wait([self._starting])
        self._starting = None
        self._idle_tabs.clear()
        await self._running.aclose()

    async def _show(
        self,
        chromium: async_api.Browser,
        traffic: Traffic,
        cookies: PageCookies,
        steps: Steps,
        local_storage: LocalStorage,
    ) -> Rendering:
        from squeal.browser.page_load import PageLoad
        from squeal.browser.tab import Tab

        tab = self._take_idle_tab() or Tab(chromium, self._settings)
        try:
            return await PageLoad(tab, traffic, self._settings).run(cookies, steps, local_storage)
        finally:
            if tab.is_reusable:
                self._idle_tabs.append(tab)
            else:
                await tab.close()

    def _take_idle_tab(self) -> Tab | None:
        self._idle_tabs = [tab for tab in self._idle_tabs if tab.is_reusable]
        return self._idle_tabs.pop() if self._idle_tabs else None

    async def _started(self) -> async_api.Browser:
        # A task of its own, so that a cancelled statement leaves no browser half started.
        if self._starting is None or self._has_ended(self._starting):
            self._starting = asyncio.create_task(self._start())
        return await asyncio.shield(self._starting)

    async def _start(self) -> async_api.Browser:
        self._idle_tabs.clear()
        await self._running.aclose()
        return await self._running.enter_async_context(launched(self._settings.browser_path, arguments=SWITCHES))

    def _has_ended(self, start: asyncio.Task[async_api.Browser]) -> bool:
        if not start.done():
            return False
        if start.cancelled() or start.exception():
            return True
        return start.result() is self._dead or not start.result().is_connected()


async def _answers(chromium: async_api.Browser) -> bool:
    """Tell whether the browser is alive. If its driver has died, Playwright goes on calling it connected."""
    try:
        async with asyncio.timeout(_ANSWER_TIMEOUT):
            await (await chromium.new_browser_cdp_session()).detach()
    except Exception:  # a driver that has died raises a bare Exception
        return False
    return True
