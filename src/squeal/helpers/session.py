"""Make a helper's requests: within the job's budget and the service's rate, and without leaking its key."""

from __future__ import annotations

import asyncio
import json
import math
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote, unquote_plus, urlencode

from squeal import urls
from squeal.helpers.helper import BadReply, Helper, HelperFailed, Parameters, Rate
from squeal.net.addresses import is_loopback
from squeal.net.client import Client
from squeal.net.pace import LONGEST_WAIT
from squeal.net.redirects import follow
from squeal.net.replies import Reply, is_unreachable
from squeal.net.statuses import retry_after
from squeal.pages.job import Job
from squeal.store.database import Store

_MAX_REDIRECTS = 5
_MAX_REPLY = 50_000_000  # bytes; `maxpage` is about pages, and a program may set it low
_REST_AFTER_429 = 60.0  # seconds, when the service does not say
_TIMEOUTS = 3  # times `timeout` for a reply, so 90 s by default: the Wayback index can take a minute
_MAX_MESSAGE = 300  # characters; a service's own words can be any length


class Budget:
    """Shares what is left of `max-searches` evenly, so that a quick helper cannot starve a slow one."""

    def __init__(self, job: Job, helpers: Iterable[str]) -> None:
        self._job = job
        self._used = dict.fromkeys(helpers, 0)  # by those still at work
        self._changed = asyncio.Event()

    async def take(self, helper: str) -> None:
        """Wait until one more request would leave enough for the others to catch up."""
        while (left := self._job.settings.max_searches - self._job.state.searches) > 0:
            if left > sum(max(0, self._used[helper] - used) for used in self._used.values()):
                self._used[helper] += 1
                self._job.state.searches += 1
                self._changed.set()
                return
            self._changed.clear()
            await self._changed.wait()
        raise HelperFailed(f"the budget of {self._job.settings.max_searches:,} searches is spent (raise max-searches)")

    def leave(self, helper: str) -> None:
        del self._used[helper]
        self._changed.set()


@dataclass
class Throttle:
    """A sliding-window rate limiter. Times are arguments, so it neither waits nor reads a clock."""

    _requests: list[float] = field(default_factory=list)
    _paused_until: float = -math.inf

    def wait(self, rate: Rate | None, now: float) -> float:
        """Return the seconds until a request may start."""
        ready = self._paused_until
        if rate and len(self._requests) >= rate.requests:
            ready = max(ready, self._requests[-rate.requests] + rate.seconds)
        return max(0.0, ready - now)

    def record(self, rate: Rate, now: float) -> None:
        self._requests = [*self._requests, now][-rate.requests :]

    def pause(self, seconds: float, now: float) -> None:
        self._paused_until = max(self._paused_until, now + seconds)


@dataclass
class HttpSession:
    """The `Session` that a helper is given."""

    job: Job
    store: Store
    helper: Helper
    base_url: str
    client: Client
    budget: Budget
    throttle: Throttle
    wanted: int = 0

    async def get(self, path: str = "", parameters: Parameters | None = None) -> Reply:
        url = self.base_url + path + (f"?{urlencode(parameters, quote_via=quote)}" if parameters else "")
        reply, chain = await follow(url, self._request, limit=_MAX_REDIRECTS)
        if chain.error:
            raise HelperFailed(chain.error)
        return reply

    async def json(self, path: str = "", parameters: Parameters | None = None) -> Any:
        return json.loads((await self.get(path, parameters)).body)

    def pause(self, seconds: float) -> None:
        self.throttle.pause(seconds, time.monotonic())

    def notice(self, text: str) -> None:
        self.job.notice(self.message(text))

    def mark_partial(self, reason: str) -> None:
        self.job.mark_partial(self.message(reason))

    def message(self, text: str) -> str:
        """Return `text`, which may quote the service, as one short line under the helper's name, without its key."""
        if key := self.helper.key:
            text = text.replace(key, "[key]").replace(quote(key, safe=""), "[key]")
        printable = "".join(character if character.isprintable() else " " for character in text)
        return f"{self.helper.name}: {' '.join(printable.split())[:_MAX_MESSAGE]}"

    async def _request(self, url: str) -> Reply:
        own_host = urls.host(self.base_url) or ""
        rate = None if is_loopback(own_host) else self.helper.rate
        if (wait := self.throttle.wait(None, time.monotonic())) > LONGEST_WAIT:
            raise HelperFailed(f"it asked to be left alone for another {wait:,.0f} s")
        await self.budget.take(self.helper.name)
        await asyncio.sleep(self.throttle.wait(rate, time.monotonic()))
        headers = {"Accept": "application/json"}
        if self._is_own_origin(url):
            headers |= self.helper.headers
        else:
            url = self._without_key(url)
        # A retry would escape both the budget and the service's rate.
        reply = await self.client.get(
            url,
            may_be_private=own_host.__eq__,
            headers=headers,
            obey_robots=False,
            first_bytes=_MAX_REPLY,
            retry=False,
            timeout=_TIMEOUTS * self.job.settings.timeout,
        )
        self.throttle.record(self.helper.rate, time.monotonic())
        if (seconds := retry_after(reply.headers, time.time())) is not None:
            self.pause(seconds)
        elif reply.status == 429 and rate:
            self.pause(_REST_AFTER_429)
        if reply.verdict != "ok":
            raise self._failure(reply)
        return reply

    def _failure(self, reply: Reply) -> HelperFailed:
        """Tell a service that refuses us, or cannot be reached, from one request that went wrong."""
        if advice := self.helper.advice.get(reply.status or 0):
            return HelperFailed(f"{reply.error} ({advice})", reply)
        is_lasting = reply.verdict == "blocked" or not reply.requested or is_unreachable(reply.error)
        return (HelperFailed if is_lasting else BadReply)(str(reply.error), reply)

    def _is_own_origin(self, url: str) -> bool:
        return urls.origin(url) in (urls.origin(self.base_url), f"https://{urls.authority(self.base_url)}")

    def _without_key(self, url: str) -> str:
        key = self.helper.key
        address, _, query = url.partition("?")
        if not key or key not in unquote_plus(query):
            return url
        return f"{address}?{'&'.join(pair for pair in query.split('&') if key not in unquote_plus(pair))}"
