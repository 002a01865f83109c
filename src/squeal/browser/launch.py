"""Finding the user's Chrome, Edge or Chromium, and starting it under Playwright."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from squeal.errors import NotSupportedError, missing_extra

if TYPE_CHECKING:
    from playwright.async_api import Browser, Playwright

_COMMANDS = (
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "microsoft-edge",
    "microsoft-edge-stable",
    "msedge",
    "chromium",
    "chromium-browser",
)
_MAC_APPLICATIONS = ("Google Chrome", "Microsoft Edge", "Chromium")
_WINDOWS_FOLDERS = ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")
_WINDOWS_PROGRAMS = (
    "Google/Chrome/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
    "Chromium/Application/chrome.exe",
)


def find_browser(browser_path: Path | None) -> Path:
    """Return the program that the setting names, or else the first browser that is installed."""
    if browser_path:
        if found := shutil.which(str(browser_path)):
            return Path(found)
        raise NotSupportedError(f"browser-path is not a program that can be run: {browser_path}")
    for candidate in (*_COMMANDS, *map(str, _usual_places())):
        if found := shutil.which(candidate):
            return Path(found)
    raise NotSupportedError(
        "no browser was found: install Chrome, Edge or Chromium (on Debian, apt install chromium), "
        "or give its program as --browser-path"
    )


@asynccontextmanager
async def launched(
    browser_path: Path | None, *, headless: bool = True, arguments: Sequence[str] = ()
) -> AsyncIterator[Browser]:
    """Give a browser with an empty profile, and close it afterwards.

    If this process is killed, Playwright's driver sees its pipe close, ends the browser and removes the profile.
    """
    try:
        from playwright.async_api import Error, async_playwright
    except ImportError:
        raise missing_extra("using a browser", "render") from None

    program = find_browser(browser_path)
    async with async_playwright() as playwright:
        try:
            browser = await _launch(playwright, program, headless, arguments)
        except Error as error:
            raise NotSupportedError(f"cannot start {program}: {first_line(error)}") from None
        try:
            yield browser
        finally:
            with suppress(Exception):  # a driver that has died raises a bare Exception
                await browser.close()


def is_browser_failure(error: BaseException) -> bool:
    """Tell whether Playwright raised `error`. When its driver has died, it raises a bare Exception."""
    from playwright.async_api import Error

    return isinstance(error, Error) or type(error) is Exception


def first_line(error: Exception) -> str:
    """Return Playwright's message without the name of the call before it and the log after it."""
    line = str(error).partition("\n")[0]
    return line.partition(": ")[2] or line


async def _launch(playwright: Playwright, program: Path, headless: bool, arguments: Sequence[str]) -> Browser:
    from playwright.async_api import Error

    async def start(sandbox: bool) -> Browser:
        # Ctrl-C is for Squeal to handle: it closes the browser once the pages in it are given up.
        return await playwright.chromium.launch(
            executable_path=program, headless=headless, args=arguments, chromium_sandbox=sandbox, handle_sigint=False
        )

    is_root = sys.platform != "win32" and os.geteuid() == 0  # Chromium has no sandbox for root
    try:
        return await start(sandbox=not is_root)
    except Error as error:
        if is_root or "sandbox" not in str(error).lower():
            raise
        return await start(sandbox=False)  # most containers forbid the namespaces that it needs


def _usual_places() -> list[Path]:
    """Return where macOS and Windows install the browsers, which is not on the PATH."""
    mac_folders = Path("/Applications"), Path("~/Applications").expanduser()
    windows_folders = [os.environ[name] for name in _WINDOWS_FOLDERS if name in os.environ]
    on_mac = [folder / f"{name}.app/Contents/MacOS/{name}" for name in _MAC_APPLICATIONS for folder in mac_folders]
    on_windows = [Path(folder, program) for program in _WINDOWS_PROGRAMS for folder in windows_folders]
    return on_mac + on_windows
