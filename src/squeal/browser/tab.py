"""A tab with its own cookies and storage. It shows one page after another, and is wiped between them.

It speaks the DevTools protocol, because Playwright's own routes miss the later hops of a redirect and bypass CORS.
"""

from __future__ import annotations

import asyncio
import json
from collections.abc import Coroutine, Mapping
from contextlib import suppress
from functools import cache
from importlib import resources
from typing import Any

from playwright.async_api import Browser, BrowserContext, CDPSession, Error, Frame, Page, WebSocket

from squeal import urls
from squeal.browser.cookies import PageCookies, from_devtools, to_devtools
from squeal.browser.launch import is_browser_failure
from squeal.browser.memory import end_oversized_tabs
from squeal.browser.messages import NO_CONTENT, read_request
from squeal.browser.traffic import Traffic
from squeal.net.logins import LocalStorage
from squeal.settings import Settings

_MAX_PAGES = 100  # Playwright keeps a record of each request until its tab is closed
_SCRIPTS = ("watch.js", "more.js", "pages.js", "serialize.js")
_FUNCTIONS = """observe, isSelector, loadMore, hasMore, hasDroppedText, hasNext, pressNext, keepReplacedRows,
    restoreRows, serialize"""
_STORAGE = "local_storage,indexeddb,cache_storage,file_systems,service_workers"
_WIPE = "name = ''; sessionStorage.clear(); localStorage.clear()"  # the blank page has the last one's origin
# A page that asks for WebRTC could make the browser announce itself on the local network.
_NO_WEBRTC = "delete window.RTCPeerConnection; delete window.webkitRTCPeerConnection"
_OPEN_TIMEOUT = 30
_MEMORY_CHECK_TIMEOUT = 5
_CLOSE_TIMEOUT = 10
_MAX_MESSAGE = 200  # characters of a script's error


class PageError(Exception):
    """The page cannot be read. The message says why."""


class Tab:
    _page: Page
    _session: CDPSession
    _main_frame: str

    def __init__(self, browser: Browser, settings: Settings) -> None:
        self.has_crashed = False
        self.script_error: str | None = None  # the first that the page did not catch
        self._browser = browser
        self._settings = settings
        self._context: BrowserContext | None = None
        self._traffic: Traffic | None = None
        self._tasks: set[asyncio.Task[None]] = set()
        self._fault: BaseException | None = None
        self._origins: set[str] = set()  # that may have stored something
        self._local_storage_script_id: dict[str, Any] | None = None
        self._pages_shown = 0
        self._is_wiped = False

    @property
    def is_reusable(self) -> bool:
        is_alive = self._browser.is_connected() and not self.has_crashed and not self._fault
        return is_alive and self._is_wiped and self._pages_shown < _MAX_PAGES

    async def show(self, traffic: Traffic, cookies: PageCookies, local_storage: LocalStorage) -> None:
        """Start loading the page that `traffic` is for."""
        self._is_wiped = False
        self._pages_shown += 1
        self.script_error = None
        self._traffic = traffic
        origin = urls.origin(traffic.url)
        self._origins.add(origin)
        for cookie in cookies.starting_cookies():
            with suppress(Error):  # a cookie that browsers reject
                await self._session.send("Network.setCookie", to_devtools(cookie))
        if items := local_storage.get(origin):
            script = {"source": _local_storage_script(origin, items)}
            self._local_storage_script_id = await self._session.send("Page.addScriptToEvaluateOnNewDocument", script)
        outcome = await self._session.send("Page.navigate", {"url": traffic.url})
        if error := outcome.get("errorText"):
            raise PageError(f"the browser would not show the page ({error})")

    async def call(self, function: str, *arguments: object) -> Any:
        """Call one of the functions that Squeal's scripts define. Return None if the page was replaced meanwhile."""
        self.raise_fault()
        expression = f"__squeal.{function}(...{json.dumps(arguments)})"
        try:
            outcome = await self._session.send(
                "Runtime.evaluate", {"expression": expression, "awaitPromise": True, "returnByValue": True}
            )
        except Error as error:
            if "navigated" in error.message or "context" in error.message.partition("Target page")[0]:
                return None
            raise
        if details := outcome.get("exceptionDetails"):
            description = details.get("exception", {}).get("description", details["text"])
            raise PageError(f"its scripts kept the page from being read: {_shortened(description)}")
        return outcome["result"].get("value")

    def raise_fault(self) -> None:
        """Raise the error, if any, that Squeal itself met while it answered one of the page's requests."""
        if self._fault:
            raise self._fault

    async def give_cookies(self, url: str, cookies: PageCookies) -> None:
        """Add to `cookies` those that the browser would send to `url`."""
        found = await self._session.send("Network.getCookies", {"urls": [url]})
        cookies.hand_back(url, [from_devtools(cookie) for cookie in found["cookies"]])

    async def wipe(self) -> None:
        """End the page, and remove all that it stored."""
        self._end_traffic()
        # If the page itself leaves, its process is kept for the next one.
        async with self._page.expect_event("framenavigated", _is_blank_page):
            await self._session.send("Runtime.evaluate", {"expression": "location.replace('about:blank')"})
        stores = [{"origin": origin, "storageTypes": _STORAGE} for origin in self._origins]
        if self._local_storage_script_id:
            await self._session.send("Page.removeScriptToEvaluateOnNewDocument", self._local_storage_script_id)
            self._local_storage_script_id = None
        await asyncio.gather(
            self._session.send("Runtime.evaluate", {"expression": _WIPE}),
            self._session.send("Network.clearBrowserCookies"),
            self._session.send("Page.resetNavigationHistory"),
            *(self._session.send("Storage.clearDataForOrigin", store) for store in stores),
        )
        self._origins.clear()
        self._is_wiped = True

    async def limit_memory(self) -> None:
        with suppress(TimeoutError):  # a browser that is stuck runs the page out of time
            await asyncio.wait_for(end_oversized_tabs(self._browser), _MEMORY_CHECK_TIMEOUT)

    async def close(self) -> None:
        self._end_traffic()
        if self._context:
            with suppress(Exception):  # the browser, or its driver, may have died
                await asyncio.wait_for(self._context.close(), _CLOSE_TIMEOUT)

    async def open(self) -> None:
        """Make the tab, unless it is there from an earlier page."""
        if self._context:
            return
        try:
            await asyncio.wait_for(self._create(), _OPEN_TIMEOUT)
        except TimeoutError:
            raise PageError(f"the browser opened no tab within {_OPEN_TIMEOUT} s") from None

    async def _create(self) -> None:
        self._context = await self._browser.new_context(
            user_agent=self._settings.user_agent, accept_downloads=False, service_workers="block"
        )
        await self._context.add_init_script(_NO_WEBRTC)  # this reaches sandboxed frames too
        self._page = await self._context.new_page()
        self._page.on("crash", self._note_crash)
        self._page.on("pageerror", self._note_script_error)
        self._page.on("websocket", self._note_websocket)
        self._context.on("page", lambda popup: self._start(popup.close()))
        self._session = await self._context.new_cdp_session(self._page)
        self._session.on("Fetch.requestPaused", lambda event: self._start(self._answer(event)))
        self._main_frame = (await self._session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
        await asyncio.gather(
            self._session.send("Page.enable"),
            self._session.send("Page.addScriptToEvaluateOnNewDocument", {"source": _source()}),
            self._session.send("Fetch.enable"),
        )

    async def _answer(self, event: dict[str, Any]) -> None:
        asked, request = read_request(event, self._main_frame), {"requestId": event["requestId"]}
        if self._traffic:
            response = await self._traffic.answer(asked)
        else:
            response = NO_CONTENT if asked.is_navigation else None
        if response:
            with suppress(Error):  # a header that the browser rejects, or a request that it has given up
                await self._session.send("Fetch.fulfillRequest", request | response.for_browser())
                return
        await self._session.send("Fetch.failRequest", request | {"errorReason": "Failed"})

    def _start(self, work: Coroutine[None, None, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._note_end)

    def _note_end(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()) and not is_browser_failure(error):
            self._fault = error  # such as a full disk under robots.txt, which the statement must hear of

    def _note_crash(self, page: Page) -> None:
        self.has_crashed = True

    def _note_script_error(self, error: Error) -> None:
        self.script_error = self.script_error or _shortened(error.message)

    def _note_websocket(self, socket: WebSocket) -> None:
        if self._traffic:
            self._traffic.has_stream = True

    def _end_traffic(self) -> None:
        self._traffic = None
        for task in self._tasks:
            task.cancel()


def _is_blank_page(frame: Frame) -> bool:
    return frame.url == "about:blank" and not frame.parent_frame


def _shortened(message: str) -> str:
    return message.partition("\n")[0][:_MAX_MESSAGE]


def _local_storage_script(origin: str, items: Mapping[str, str]) -> str:
    is_unfilled = f"location.origin === {json.dumps(origin)} && !localStorage.length"
    return f"if ({is_unfilled}) for (const item of {json.dumps(list(items.items()))}) localStorage.setItem(...item)"


@cache
def _source() -> str:
    folder = resources.files(__package__) / "scripts"
    parts = "\n".join((folder / name).read_text(encoding="utf-8") for name in _SCRIPTS)
    export = f"Object.defineProperty(window, '__squeal', {{value: {{{_FUNCTIONS}}}}})"
    return f"(() => {{ 'use strict';\n{parts}\n{export} }})()"
