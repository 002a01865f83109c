"""One page load: open the page, let it settle, ask it for more, and read it, all within its time."""

from __future__ import annotations

import asyncio
import time
from contextlib import suppress
from itertools import count

from squeal.browser.cookies import PageCookies
from squeal.browser.interface import PageWarning, Rendering, Steps
from squeal.browser.launch import first_line, is_browser_failure
from squeal.browser.settling import QUIET, Settling, State
from squeal.browser.tab import PageError, Tab
from squeal.browser.traffic import Traffic
from squeal.browser.warnings import warnings_for
from squeal.document.problems import Kind
from squeal.errors import ProgrammingError
from squeal.net.logins import LocalStorage
from squeal.settings import Settings
from squeal.wording import counted

_TICK = 0.25  # seconds between looks at a page that is busy
_TICKS_PER_MEMORY_CHECK = 4
_GRACE = 5.0  # seconds that a page has to answer once its time is up, and to leave once it is read


class PageLoad:
    def __init__(self, tab: Tab, traffic: Traffic, settings: Settings) -> None:
        self._tab = tab
        self._traffic = traffic
        self._settings = settings
        self._time_used = 0.0  # since the page was opened, or last asked for more
        self._warnings: list[PageWarning] = []

    async def run(self, cookies: PageCookies, steps: Steps, local_storage: LocalStorage) -> Rendering:
        try:
            await self._tab.open()
            rendering = await self._within_limits(asyncio.create_task(self._show(cookies, steps, local_storage)))
        except PageError as error:
            return Rendering(error=str(error))
        except Exception as error:
            if not is_browser_failure(error):
                raise
            return Rendering(error=f"the browser failed: {first_line(error)}")
        with suppress(Exception):  # even a dead driver's bare one; the tab is then closed instead
            await asyncio.wait_for(self._tab.wipe(), _GRACE)
        self._tab.raise_fault()
        return rendering

    async def _within_limits(self, work: asyncio.Task[Rendering]) -> Rendering:
        """Wait for `work`, and give it up if the page hangs or crashes."""
        timeout = self._settings.timeout
        try:
            for tick in count(1):
                began = time.monotonic()
                await asyncio.wait([work], timeout=_TICK)
                if self._tab.has_crashed:
                    raise PageError("the page crashed its tab, perhaps for lack of memory")
                if work.done():
                    break
                if tick % _TICKS_PER_MEMORY_CHECK == 0:
                    await self._tab.limit_memory()
                if not self._traffic.is_waiting_for_pace:
                    self._time_used += time.monotonic() - began
                if self._time_used > timeout + _GRACE and not work.done():
                    raise PageError(f"a script was still running after {timeout:g} s")
            return work.result()
        finally:
            if not work.cancel():
                work.exception()  # a crash makes it fail too, and asyncio would log that as overlooked

    async def _show(self, cookies: PageCookies, steps: Steps, local_storage: LocalStorage) -> Rendering:
        await self._tab.show(self._traffic, cookies, local_storage)
        for setting, selector in (("wait-for", steps.wait_for), ("more-button", steps.more_button)):
            if selector and await self._tab.call("isSelector", selector) is False:
                raise ProgrammingError(f"{setting} is not a CSS selector: {selector}")
        state = await self._settle(steps.wait_for)
        if location := self._location():
            await self._tab.give_cookies(location, cookies)
            return Rendering(location=location)
        if not state.protocol.startswith("http"):
            raise PageError(f"a script replaced the page with one that is not on the Web ({state.protocol})")
        if not state.matches:
            self._warn(
                f"nothing matched wait-for ({steps.wait_for}) within {self._settings.timeout:g} s", Kind.NOT_LOADED
            )
        if steps.load_more:
            first, state = state, await self._load_more(steps, state)
            if state.size <= first.size and not steps.more_button:
                state = await self._turn_pages(steps, state)
            if await self._tab.call("hasDroppedText"):
                self._warn("the page removed earlier text as it loaded more; its data may be in `request`")
        # One character more than fits lets the caller refuse the page, and spares sending the rest.
        html = await self._tab.call("serialize", self._traffic.url, self._settings.maxpage + 1)
        if not isinstance(html, str):
            raise PageError("the page was replaced while it was read")
        loaded = [exchange.as_loaded() for exchange in self._traffic.exchanges]
        of_traffic = warnings_for(self._traffic, state.is_empty, self._tab.script_error)
        return Rendering(html, loaded, warnings=[*of_traffic, *dict.fromkeys(self._warnings)])

    def _warn(self, cause: str, kind: Kind = Kind.OTHER) -> None:
        self._warnings.append(PageWarning(cause, kind))

    def _location(self) -> str | None:
        navigation = self._traffic.navigation
        return navigation.url if navigation and navigation.method == "GET" else None

    async def _settle(self, wait_for: str | None = None) -> State:
        """Wait until the page is done, leaves, or runs out of time, and return its last state."""
        settling, traffic, had_requests = Settling(self._traffic), self._traffic, False
        while True:
            traffic.changed.clear()
            if (report := await self._tab.call("observe", wait_for, QUIET, _TICK)) is None:
                continue
            state = State(*report)
            if self._location() or settling.is_done(state, had_requests):
                break
            if self._time_used >= self._settings.timeout:
                if state.matches:
                    self._warn(f"the page was read unfinished, after {self._settings.timeout:g} s", Kind.NOT_LOADED)
                break
            if had_requests := any(not each.is_polling for each in settling.awaited(state)):
                await self._wait_for_replies(settling, state)
        if settling.is_still_growing:
            self._warn("the page was still growing when it was read")
        return state

    async def _wait_for_replies(self, settling: Settling, state: State) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(_TICK):
                while settling.awaited(state) and not self._location():
                    self._traffic.changed.clear()
                    await self._traffic.changed.wait()

    async def _load_more(self, steps: Steps, state: State) -> State:
        for turn in range(steps.load_more):
            self._time_used = 0
            self._traffic.begin_step()
            before, was_pressed = state, await self._tab.call("loadMore", steps.more_button)
            if steps.more_button and not was_pressed and turn == 0:
                self._warn(f"more-button ({steps.more_button}) matched nothing that can be pressed", Kind.MINOR)
            state = await self._settle()
            if state.size <= before.size and state.elements <= before.elements:
                return state
        if not was_pressed or await self._tab.call("hasMore", steps.more_button):
            times = counted(steps.load_more, "time")
            self._warn(
                f"the page may have more: it still grew after loading more {times} (raise load-more)", Kind.MINOR
            )
        return state

    async def _turn_pages(self, steps: Steps, state: State) -> State:
        """Press a "Next" button that replaces the list, and leave the page with the rows of all its pages."""
        for _ in range(steps.load_more):
            self._time_used = 0
            self._traffic.begin_step()
            if not await self._tab.call("pressNext"):
                break
            state = await self._settle()
            if not await self._tab.call("keepReplacedRows"):
                break
        else:
            if await self._tab.call("hasNext"):
                pages = counted(steps.load_more + 1, "page")
                self._warn(f"the list may go on after its first {pages} (raise load-more)", Kind.MINOR)
        await self._tab.call("restoreRows")
        return state
