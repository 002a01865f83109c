"""A helper's requests: counted, paced, redirected with care for its key, and their failures explained."""

from __future__ import annotations

import asyncio
import json
import time
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote, unquote_plus, urlencode

from squeal import urls
from squeal.helpers.budget import Budget
from squeal.helpers.helper import Helper, HelperFailed, Parameters
from squeal.helpers.throttle import Throttle
from squeal.net.addresses import is_loopback
from squeal.net.client import Client
from squeal.net.pace import LONGEST_WAIT
from squeal.net.replies import Reply
from squeal.net.statuses import retry_after
from squeal.pages.job import Job
from squeal.store.database import Store

_MAX_REDIRECTS = 5
_MAX_REPLY = 50_000_000  # bytes; `maxpage` is about pages, and a program may set it low
_REST_AFTER_429 = 60.0  # seconds, when the service does not say
_MAX_MESSAGE = 300  # characters; a service's own words can be any length


@dataclass
class HttpSession:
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
        for _ in range(_MAX_REDIRECTS + 1):
            reply = await self._request(url)
            if reply.verdict != "ok":
                raise HelperFailed(self._explain(reply), reply)
            if reply.location is None:
                return reply
            url = reply.location
        raise HelperFailed(f"more than {_MAX_REDIRECTS} redirects")

    async def json(self, path: str = "", parameters: Parameters | None = None) -> Any:
        return json.loads((await self.get(path, parameters)).body)

    def pause(self, seconds: float) -> None:
        self.throttle.pause(seconds, time.monotonic())

    def notice(self, text: str) -> None:
        self.job.notice(self.message(text))

    def incomplete(self, reason: str) -> None:
        """Make the answer partial, though the helper goes on."""
        self.job.mark_partial(self.message(reason))

    def message(self, text: str) -> str:
        """`text`, which may quote the service, as one short line under the helper's name, without its key."""
        if key := self.helper.key:
            text = text.replace(key, "[key]").replace(quote(key, safe=""), "[key]")
        printable = "".join(character if character.isprintable() else " " for character in text)
        return f"{self.helper.name}: {' '.join(printable.split())[:_MAX_MESSAGE]}"

    async def _request(self, url: str) -> Reply:
        home = urls.host(self.base_url) or ""
        rate = None if is_loopback(home) else self.helper.rate
        if (wait := self.throttle.wait(None, time.monotonic())) > LONGEST_WAIT:
            raise HelperFailed(f"it asked to be left alone for another {wait:,.0f} s")
        await self.budget.take(self.helper.name)
        await asyncio.sleep(self.throttle.wait(rate, time.monotonic()))
        headers = {"Accept": "application/json"}
        if self._is_at_home(url):
            headers |= self.helper.headers
        else:
            url = self._without_key(url)
        # A retry would escape both the budget and the service's rate.
        reply = await self.client.get(
            url, may_be_private=home.__eq__, headers=headers, obey_robots=False, first_bytes=_MAX_REPLY, retry=False
        )
        self.throttle.record(self.helper.rate, time.monotonic())
        if (seconds := retry_after(reply.headers, time.time())) is not None:
            self.pause(seconds)
        elif reply.status == 429 and rate:
            self.pause(_REST_AFTER_429)
        return reply

    def _is_at_home(self, url: str) -> bool:
        return urls.origin(url) in (urls.origin(self.base_url), f"https://{urls.authority(self.base_url)}")

    def _without_key(self, url: str) -> str:
        key = self.helper.key
        address, _, query = url.partition("?")
        if not key or key not in unquote_plus(query):
            return url
        return f"{address}?{'&'.join(pair for pair in query.split('&') if key not in unquote_plus(pair))}"

    def _explain(self, reply: Reply) -> str:
        advice = self.helper.advice.get(reply.status or 0)
        return f"{reply.error} ({advice})" if advice else str(reply.error)
