"""Ending a tab that eats memory. The browser limits a script's objects, but not its buffers or its elements."""

from __future__ import annotations

import os
import signal
import sys
from contextlib import suppress
from pathlib import Path

from playwright.async_api import Browser, Error

MAX_TAB_BYTES = 2_000_000_000


async def end_oversized_tabs(browser: Browser) -> None:
    """Kill the processes of those that are over the limit, which the browser reports as crashes. Linux only."""
    if sys.platform != "linux":
        return
    with suppress(Error):
        session = await browser.new_browser_cdp_session()
        processes = (await session.send("SystemInfo.getProcessInfo"))["processInfo"]
        await session.detach()
        for process in processes:
            with suppress(OSError):  # it has just ended
                if process["type"] == "renderer" and _is_oversized_tab(process["id"]):
                    os.kill(process["id"], signal.SIGKILL)


def _is_oversized_tab(pid: int) -> bool:
    folder = Path("/proc", str(pid))
    resident = int((folder / "statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
    # A browser in a container of its own numbers its processes differently.
    return resident > MAX_TAB_BYTES and b"--type=renderer" in (folder / "cmdline").read_bytes()
