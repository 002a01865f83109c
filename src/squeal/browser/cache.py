"""Scripts and styles that are kept in memory, so that a site's pages request its bundle once."""

from __future__ import annotations

import asyncio
import re
import time
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Hashable

from squeal.net.replies import Reply

MAX_BYTES = 64_000_000
_OVERHEAD = 2_000  # bytes that an entry is taken to need besides its body
# Many servers ask that their bundle be checked on every use, which at a polite pace would double a crawl's time.
_LEAST_LIFETIME = 60.0
_UNSTATED_LIFETIME = 300.0


class ScriptCache:
    def __init__(self, max_bytes: int = MAX_BYTES, clock: Callable[[], float] = time.monotonic) -> None:
        self._room = max_bytes
        self._clock = clock
        self._replies: OrderedDict[Hashable, tuple[float, Reply]] = OrderedDict()
        self._pending: dict[Hashable, asyncio.Event] = {}

    async def get(self, key: Hashable, request: Callable[[], Awaitable[tuple[Reply, bool]]]) -> Reply:
        """Return the kept reply, or that of `request`, which also tells whether other pages may have it."""
        while pending := self._pending.get(key):
            await pending.wait()
        if known := self._replies.get(key):
            if self._clock() < known[0]:
                self._replies.move_to_end(key)
                return known[1]
            self._forget(key)
        self._pending[key] = asyncio.Event()
        try:
            reply, may_share = await request()
        finally:
            self._pending.pop(key).set()
        if may_share and (seconds := _lifetime(reply)):
            self._keep(key, reply, seconds)
        return reply

    def _keep(self, key: Hashable, reply: Reply, seconds: float) -> None:
        self._replies[key] = self._clock() + seconds, reply
        self._room -= len(reply.body) + _OVERHEAD
        while self._room < 0:
            self._forget(next(iter(self._replies)))

    def _forget(self, key: Hashable) -> None:
        _, reply = self._replies.pop(key)
        self._room += len(reply.body) + _OVERHEAD


def _lifetime(reply: Reply) -> float:
    control = reply.headers.get("cache-control", "").lower()
    varies = re.search(r"\*|cookie|referer", reply.headers.get("vary", "").lower())
    if reply.verdict != "ok" or "no-store" in control or varies:
        return 0
    if "no-cache" in control:
        return _LEAST_LIFETIME
    max_age = re.search(r"\bmax-age=(\d{1,12})", control)
    return max(float(max_age[1]), _LEAST_LIFETIME) if max_age else _UNSTATED_LIFETIME
