"""The task that fetches on an executor. It has all the URLs of some hosts, and makes no request to any other.

A redirect to another host is handed back, because some other executor may be asking that host just now.
"""

from __future__ import annotations

import asyncio
from collections.abc import AsyncGenerator, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from squeal import urls
from squeal.cluster.responses import Row, arrow_batches, response_row
from squeal.net.client import Client, Cookies
from squeal.net.redirects import follow
from squeal.net.transport import OpenTransport, open_http
from squeal.pages.network import visit_by_host
from squeal.pages.parsers import Parsers
from squeal.pages.reading import outcome_of
from squeal.pages.typed import TypedUrls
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


class _Hop(NamedTuple):
    status: int | None
    location: str | None  # only if this task goes on to it


@dataclass(frozen=True)
class FetchTask:
    settings: Settings
    written_hosts: frozenset[str]
    known_host: str | None  # one that has resolved before
    open_transport: OpenTransport = open_http
    typed_urls: TypedUrls = field(default_factory=TypedUrls)

    def __call__(self, batches: Iterable[Any]) -> Iterator[Any]:
        """Turn batches of hosts, each with its `authority`, `urls` and `notes` from `_host`, into responses."""
        return arrow_batches(_Fetching(self, [host for batch in batches for host in batch.to_pylist()]).rows())


class _Fetching:
    def __init__(self, task: FetchTask, hosts: list[Row]) -> None:
        self._task, self._hosts = task, hosts
        self._robots = _Robots()
        self._asked = {url for host in hosts for url in host["urls"]}
        self._taken = set(self._asked)
        self._origins: set[str] = set()

    async def rows(self) -> AsyncGenerator[Row, None]:
        self._client = Client(
            self._task.settings, self._robots, lambda: self._task.known_host, open_transport=self._task.open_transport
        )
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
        try:
            await visit_by_host(self._task.settings, [host["urls"] for host in self._hosts], self._visit)
        finally:
            await self._found.put(None)

    async def _visit(self, url: str) -> None:
        cookies, chain = Cookies(), dict[str, Row]()

        async def request(url: str) -> _Hop:
            self._origins.add(urls.origin(url))
            sent = cookies.header_for(url)
            target_url, may_be_private = self._task.typed_urls.with_password(url), self._task.written_hosts.__contains__
            reply = await self._client.get(target_url, may_be_private=may_be_private, cookies=cookies)
            visit, target = await outcome_of(reply, now(), self._parsers, self._task.settings.maxpage)
            chain[url] = response_row(visit, target) | {"is_asked": url in self._asked, "requested": reply.requested}
            if target is None or urls.authority(target) != urls.authority(url):
                return _Hop(visit.status, None)
            # A URL that is taken gets a row of its own. Only a new cookie can make asking again worthwhile.
            is_new = target not in self._taken or (target in chain and cookies.header_for(target) != sent)
            self._taken.add(target)
            return _Hop(visit.status, target if is_new else None)

        await follow(url, request)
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
