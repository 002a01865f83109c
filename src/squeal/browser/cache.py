"""Scripts and styles that are kept in memory, so that a site's pages request its bundle once."""

from __future__ import annotations

import asyncio
import re
import time
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Hashable
from typing import NamedTuple

from squeal.net.replies import Reply

MAX_BYTES = 64_000_000
_OVERHEAD = 2_000  # bytes that an entry is taken to need besides its body
# Many servers ask that their bundle be checked on every use, which at a polite pace would double a crawl's time.
_WITHIN_COMMAND = 300.0  # seconds for which one command goes on using a reply that is stale


class _Entry(NamedTuple):
    reply: Reply
    stale_at: float


class ScriptCache:
    def __init__(self, max_bytes: int = MAX_BYTES, clock: Callable[[], float] = time.monotonic) -> None:
        self._room = max_bytes
        self._clock = clock
        self._entries: OrderedDict[Hashable, _Entry] = OrderedDict()
        self._pending: dict[Hashable, asyncio.Event] = {}

    async def get(self, key: Hashable, request: Callable[[], Awaitable[tuple[Reply, bool]]]) -> Reply:
        """Return the kept reply, or that of `request`, which also tells whether other pages may have it."""
        while pending := self._pending.get(key):
            await pending.wait()
        if known := self._entries.get(key):
            if self._clock() < known.stale_at + _WITHIN_COMMAND:
                self._entries.move_to_end(key)
                return known.reply
            self._forget(key)
        self._pending[key] = asyncio.Event()
        try:
            reply, may_share = await request()
        finally:
            self._pending.pop(key).set()
        if may_share and _may_keep(reply):
            self._keep(key, reply)
        return reply

    def forget_stale(self) -> None:
        for key in [key for key, entry in self._entries.items() if entry.stale_at <= self._clock()]:
            self._forget(key)

    def _keep(self, key: Hashable, reply: Reply) -> None:
        self._entries[key] = _Entry(reply, self._clock() + _seconds_fresh(reply))
        self._room -= len(reply.body) + _OVERHEAD
        while self._room < 0:
            self._forget(next(iter(self._entries)))

    def _forget(self, key: Hashable) -> None:
        self._room += len(self._entries.pop(key).reply.body) + _OVERHEAD


def _may_keep(reply: Reply) -> bool:
    varies = re.search(r"\*|cookie|referer", reply.headers.get("vary", "").lower())
    return reply.verdict == "ok" and not varies and "no-store" not in reply.headers.get("cache-control", "").lower()


def _seconds_fresh(reply: Reply) -> int:
    control = reply.headers.get("cache-control", "").lower()
    max_age = re.search(r"\bmax-age=(\d{1,12})", control)
    age = re.fullmatch(r"\d{1,12}", reply.headers.get("age", ""))
    if not max_age or "no-cache" in control:
        return 0
    return max(0, int(max_age[1]) - (int(age[0]) if age else 0))
