"""Serve the frontier's hosts, many at once, until it is empty or the page limit is reached."""

from __future__ import annotations

import asyncio
from collections import Counter
from collections.abc import Callable

from squeal.crawl.frontier import Frontier
from squeal.pages.network import HOSTS_PER_SLOT, visits_at_once
from squeal.pages.visitor import Visitor
from squeal.pages.write_queue import WriteQueue
from squeal.settings import Settings
from squeal.store.crawls import Entry
from squeal.store.writer import Visit

_TURN = 25  # pages that a worker takes from one host while other hosts await their turn


class Workers:
    def __init__(
        self, frontier: Frontier, settings: Settings, limit: int | None, visited: Callable[[Entry, Visit, bool], None]
    ) -> None:
        self._frontier = frontier
        self._limit = limit
        self._visited = visited
        self._settings = settings
        self._most_hosts = HOSTS_PER_SLOT * settings.concurrency
        self._serving: Counter[str] = Counter()
        self._changed = asyncio.Event()

    @property
    def at_limit(self) -> bool:
        return self._limit is not None and self._frontier.taken >= self._limit

    def wake(self) -> None:
        self._changed.set()

    async def run(self, visitor: Visitor, queue: WriteQueue) -> None:
        frontier = self._frontier
        async with asyncio.TaskGroup() as tasks:
            while True:
                while frontier.has_hosts and len(self._serving) < self._most_hosts and not self.at_limit:
                    host = frontier.next_host()
                    each = visits_at_once(self._settings, len(self._serving) + 1)
                    while self._serving[host] < each and (entry := self._take(host)):
                        self._serving[host] += 1
                        tasks.create_task(self._serve(host, entry, visitor, queue))
                    self._release_if_idle(host)
                if self._serving:
                    await self._changed.wait()
                    self._changed.clear()
                    continue
                await queue.flush()  # what the last pages led to may be all that is left
                if self.at_limit or not frontier.has_hosts:
                    return

    async def _serve(self, host: str, entry: Entry | None, visitor: Visitor, queue: WriteQueue) -> None:
        served = 0
        while entry:
            self._visited(entry, *await visitor.visit(entry.url))
            served += 1
            if served >= _TURN and len(self._serving) >= self._most_hosts and self._frontier.has_hosts:
                self._frontier.offer(host, entry.priority + 1)
                break
            await queue.room()
            if served % _TURN == 0:
                await asyncio.sleep(0)  # stored pages need no waiting, and would keep the loop to themselves
            entry = self._take(host)
        self._serving[host] -= 1
        self._release_if_idle(host)

    def _take(self, host: str) -> Entry | None:
        return None if self.at_limit else self._frontier.take(host)

    def _release_if_idle(self, host: str) -> None:
        if not self._serving[host]:
            del self._serving[host]
            self._frontier.release(host)
            self.wake()
