"""How a command that serves comes to its end."""

from __future__ import annotations

import signal
from contextlib import suppress


async def until_stopped() -> None:
    """Returns at Ctrl-C or SIGTERM, which for a server is no failure."""
    import asyncio

    stopped = asyncio.Event()
    with suppress(NotImplementedError):  # on Windows, Ctrl-C cancels this task instead
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, stopped.set)
    await stopped.wait()
