"""An executor's share of a batch: all the URLs of some hosts, and no request to any other.

A redirect to another host is handed back, because some other executor may be asking that host just now.
"""

from __future__ import annotations

import asyncio
from collections import deque
from collections.abc import AsyncGenerator, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from squeal import urls
from squeal.cluster.responses import Row, arrow_batches, response_row
from squeal.net.client import Client, Cookies
from squeal.pages.network import HOSTS_PER_SLOT, visits_at_once
from squeal.pages.parsers import Parsers
from squeal.pages.reading import outcome_of
from squeal.pages.visitor import MAX_REDIRECTS
from squeal.settings import Settings
from squeal.store.database import now

_WAITING_ROWS = 100


@dataclass
class _Robots:
    known: dict[str, tuple[int | None, str | None]] = field(default_factory=dict)  # origin -> when, and its text

    def get(self, origin: str) -> str | None:
        return self.known.get(origin, (None, None))[1]

    def put(self, origin: str, text: str) -> None:
        self.known[origin] = now(), text


@dataclass(frozen=True)
class FetchTask:
    settings: Settings
    written_hosts: frozenset[str]
    known_host: str | None  # one that has resolved before

    def __call__(self, batches: Iterable[Any]) -> Iterator[Any]:
        """A row is a host: its `authority`, `urls`, and `notes` from the lake's `_host`."""
        return arrow_batches(_Fetching(self, [host for batch in batches for host in batch.to_pylist()]).rows())


class _Fetching:
    def __init__(self, task: FetchTask, hosts: list[Row]) -> None:
        self._task, self._hosts = task, hosts
        self._robots = _Robots()
        self._asked = {url for host in hosts for url in host["urls"]}
        self._taken = set(self._asked)
        self._origins: set[str] = set()

    async def rows(self) -> AsyncGenerator[Row, None]:
        self._client = Client(self._task.settings, self._robots, lambda: self._task.known_host)
        self._parsers = Parsers(in_parallel=False)
        self._found: asyncio.Queue[Row | None] = asyncio.Queue(_WAITING_ROWS)
        for host in self._hosts:
            notes = host["notes"] or []
            self._robots.known |= {note["origin"]: (note["robots_at"], note["robots"]) for note in notes}
            paused_until = max((note["paused_until"] for note in notes), default=0)
            self._client.scheduler.take_over(host["authority"], max(0, paused_until - now()) / 1e6)
        work = asyncio.create_task(self._visit_all())
        try:
            while row := await self._found.get():
                yield row
            await work
            for origin in sorted(self._origins):
                yield self._note(origin)
        finally:
            work.cancel()
            await self._parsers.close()
            await self._client.close()

    async def _visit_all(self) -> None:
        settings = self._task.settings
        each = visits_at_once(settings, len(self._hosts))
        lines = [deque(host["urls"]) for host in self._hosts]
        turns = deque(line for line in lines for _ in range(min(len(line), each)))

        async def work() -> None:
            while turns:
                line = turns.popleft()
                while line:
                    await self._visit(line.popleft())

        try:
            await asyncio.gather(
                *(work() for _ in range(min(len(turns), each * HOSTS_PER_SLOT * settings.concurrency)))
            )
        finally:
            await self._found.put(None)

    async def _visit(self, url: str) -> None:
        cookies, chain = Cookies(), dict[str, Row]()
        for _ in range(MAX_REDIRECTS + 1):
            self._origins.add(urls.origin(url))
            sent = cookies.header_for(url)
            reply = await self._client.get(url, may_be_private=self._task.written_hosts.__contains__, cookies=cookies)
            visit, target = await outcome_of(reply, now(), self._parsers, self._task.settings.maxpage)
            chain[url] = response_row(visit, target) | {"is_asked": url in self._asked, "requested": reply.requested}
            if target is None or urls.authority(target) != urls.authority(url):
                break
            if target in self._taken and not (target in chain and cookies.header_for(target) != sent):
                break  # it has a row of its own; only a new cookie can make asking again worthwhile
            self._taken.add(url := target)
        for row in chain.values():
            await self._found.put(row)

    def _note(self, origin: str) -> Row:
        robots_at, robots = self._robots.known.get(origin, (None, None))
        paused_until = now() + int(self._client.scheduler.pause_of(origin.partition("://")[2]) * 1e6)
        return {
            "origin": origin,
            "robots": robots,
            "robots_at": robots_at,
            "paused_until": paused_until,
            "noted_at": now(),
        }
