"""A visible browser in which the user signs in. They drive it, so unlike a rendering one it has its own network."""

from __future__ import annotations

import asyncio
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote, urlsplit

from squeal import urls
from squeal.browser.cookies import from_devtools
from squeal.browser.launch import first_line, launched
from squeal.errors import NotSupportedError, OperationalError
from squeal.net.logins import Login
from squeal.settings import Settings

if TYPE_CHECKING:
    from playwright.async_api import BrowserContext, ProxySettings

_INTERVAL = 0.2  # seconds between looks at the session, which is lost at once if the whole browser is quit


async def sign_in(url: str, settings: Settings, is_finished: Callable[[], bool]) -> Login:
    """Show `url` until its windows are closed or `is_finished()`, and return the cookies and storage of all sites."""
    if sys.platform not in ("win32", "darwin") and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY"))):
        raise NotSupportedError(
            "signing in opens a browser window, and there is no display (DISPLAY is not set); "
            "sign in elsewhere, export a cookies.txt file, and give that as --cookies"
        )
    proxy = _proxy(settings.proxy) if settings.proxy else None
    arguments = [f"--proxy-server={proxy['server']}"] if proxy else []  # for the browser's own requests too
    async with launched(settings.browser_path, headless=False, arguments=arguments) as browser:
        from playwright.async_api import Error

        context = await browser.new_context(no_viewport=True, proxy=proxy)
        page = await context.new_page()
        try:
            await page.goto(url, wait_until="commit", timeout=settings.timeout * 1000)
        except Error as error:
            if not page.is_closed():
                raise OperationalError(f"cannot open {url}: {first_line(error)}") from None
        session = _Session(context)
        while context.pages and browser.is_connected() and not is_finished():
            with suppress(Error, TimeoutError):  # a page that is on its way to another, or shows a dialog
                await asyncio.wait_for(session.look(), 1)
            await asyncio.sleep(_INTERVAL)
        with suppress(Error):  # a sign-in that is under way may end
            await page.wait_for_load_state("networkidle", timeout=3000)
        with suppress(Error, TimeoutError):
            await asyncio.wait_for(session.look_everywhere(), settings.timeout)
        return Login(url, list(map(from_devtools, session.cookies)), session.local_storage)


class _Session:
    """The latest that was seen of a browser's cookies and localStorage."""

    def __init__(self, context: BrowserContext) -> None:
        self._context = context
        self.cookies: list[Any] = []
        self.local_storage: dict[str, dict[str, str]] = {}

    async def look(self) -> None:
        self.cookies = await self._context.cookies()
        for page in self._context.pages:
            origin, items = await page.evaluate("[location.origin, Object.entries(localStorage)]")
            self.local_storage[origin] = dict(items)

    async def look_everywhere(self) -> None:
        """Take in the origins that are no longer shown, too. That opens a page, so it is done only at the end."""
        self.cookies = await self._context.cookies()
        origins = (await self._context.storage_state())["origins"]
        self.local_storage = {
            one["origin"]: {item["name"]: item["value"] for item in one["localStorage"]} for one in origins
        }


def _proxy(url: str) -> ProxySettings:
    parts = urlsplit(url)
    server = urls.origin(urls.normalize(url) or url)
    if parts.username is None:
        return {"server": server}
    return {"server": server, "username": unquote(parts.username), "password": unquote(parts.password or "")}
