"""A Mercator frontier, and the workers that serve its hosts.

The front queues are the stored entries, in order of priority. Each host that is being served has a back queue in
memory, refilled from them. A heap holds the hosts that await their turn, and `net/` the times at which each is due.

Changes wait in memory until `save`, which follows the writing of the pages. So a URL is never done in the store
before its page and its links' entries are there, and a crawl can be killed at any moment.
"""

from __future__ import annotations

import asyncio
import heapq
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable
from itertools import count

from squeal import urls
from squeal.crawl.scope import Rules
from squeal.pages.network import HOSTS_PER_SLOT, visits_at_once
from squeal.pages.visitor import Visitor
from squeal.pages.write_queue import WriteQueue
from squeal.settings import Settings
from squeal.store import strings
from squeal.store.crawls import Entry, StoredCrawl
from squeal.store.writer import Visit, mark_followed

# Both were chosen by judgement, not tuned.
_REFILL_SIZE = 64  # entries read into a back queue at once
_PAGES_PER_TURN = 25  # pages that a worker takes from one host while other hosts await their turn


class Frontier:
    def __init__(self, stored: StoredCrawl, rules: Rules) -> None:
        self._stored = stored
        self._rules = rules
        self._back_queues: dict[str, deque[Entry]] = {}
        self._drained: set[str] = set()  # hosts that need no look at the store until something is added
        self._loaded: defaultdict[str, set[str]] = defaultdict(set)  # by host: read from the store, and waiting there
        self._heap: list[tuple[float, int, str]] = []
        self._in_heap: set[str] = set()
        self._arrivals = count()
        self._pages_by_site: Counter[str] = Counter()
        self._found: list[Entry] = []
        self._finished: list[tuple[Entry, int]] = []
        self._followed: list[str] = []
        self.waiting = self.taken = 0
        for host, priority, waiting, finished in stored.hosts():
            self.waiting += waiting
            self.taken += finished
            self._count(host, finished)
            if priority is not None:
                self.queue_host(host, priority)

    @property
    def has_hosts(self) -> bool:
        return bool(self._heap)

    def queue_host(self, host: str, priority: float) -> None:
        """Queue a host for a turn, unless it is queued already."""
        self._drained.discard(host)
        if host not in self._in_heap:
            self._in_heap.add(host)
            heapq.heappush(self._heap, (priority, next(self._arrivals), host))

    def next_host(self) -> str:
        host = heapq.heappop(self._heap)[2]
        self._in_heap.remove(host)
        return host

    def take(self, host: str) -> Entry | None:
        limit = self._rules.pages_per_site
        if limit is not None and self._pages_by_site[_site(host)] >= limit:
            return None
        if not (queue := self._back_queues.get(host) or self._refill(host)):
            return None
        self._count(host, 1)
        self.waiting -= 1
        self.taken += 1
        return queue.popleft()

    def release(self, host: str) -> None:
        """Drop the back queue of a host that nobody serves for now. Its entries still wait in the store."""
        self._loaded[host].difference_update(entry.url for entry in self._back_queues.pop(host, ()))
        self._drained.discard(host)
        if not self._loaded[host]:
            del self._loaded[host]

    def finish(self, entry: Entry, state: int, found: Iterable[Entry], followed: str | None) -> None:
        self._finished.append((entry, state))
        self._found += found
        self._followed += [followed] if followed else []

    def save(self, busy_timeout: float) -> None:
        if not self._finished:
            return
        store = self._stored.store
        with store.writing(busy_timeout):
            added = self._stored.add(self._found, revisit_if_shallower=self._rules.depth is not None)
            self._stored.finish(self._finished)
            mark_followed(store, strings.known_ids(store, self._followed, are_urls=True).values())
        self.waiting += len(added)
        for host, priority in added:
            self.queue_host(host, priority)
        for entry, _ in self._finished:
            host = urls.authority(entry.url)
            self._loaded[host].discard(entry.url)
            if self._rules.depth is not None:  # it may wait again, if it was found by a shorter way while it was loaded
                self.queue_host(host, entry.priority)
            if not self._loaded[host]:
                del self._loaded[host]
        self._found, self._finished, self._followed = [], [], []

    def _refill(self, host: str) -> deque[Entry]:
        if host in self._drained:
            return deque()
        loaded = self._loaded[host]
        # What is loaded still waits in the store, so it has to be read past. Reading as much again keeps that cheap.
        wanted = len(loaded) + max(_REFILL_SIZE, len(loaded))
        stored = self._stored.waiting_at(host, wanted)
        if len(stored) < wanted:
            self._drained.add(host)
        queue = self._back_queues[host] = deque(entry for entry in stored if entry.url not in loaded)
        loaded.update(entry.url for entry in queue)
        return queue

    def _count(self, host: str, pages: int) -> None:
        if self._rules.pages_per_site is not None:
            self._pages_by_site[_site(host)] += pages


def _site(host: str) -> str:
    return urls.site(f"http://{host}/") or host


class Workers:
    """Serves the frontier's hosts, many at once, until it is empty or the page limit is reached."""

    def __init__(
        self,
        frontier: Frontier,
        settings: Settings,
        limit: int | None,
        visited: Callable[[Entry, Visit, bool], None],
        is_saturated: Callable[[], bool],
    ) -> None:
        """`is_saturated` tells whether as many requests are in flight as may be."""
        self._is_saturated = is_saturated
        self._frontier = frontier
        self._limit = limit
        self._visited = visited
        self._settings = settings
        self._max_hosts = self._fewest_hosts = -(-settings.concurrency // settings.per_host)
        self._serving: Counter[str] = Counter()
        self._changed = asyncio.Event()

    @property
    def at_limit(self) -> bool:
        return self._limit is not None and self._frontier.taken >= self._limit

    def adjust(self) -> None:
        """Serve more hosts if requests could be sent but none is due, and fewer if not.

        The fewer they are, the more of their URLs and of the store's pages stay in the caches.
        """
        step, most = -(-self._fewest_hosts // 8), HOSTS_PER_SLOT * self._settings.concurrency
        if self._is_saturated():
            self._max_hosts = max(self._fewest_hosts, self._max_hosts - step)
        else:
            self._max_hosts = min(most, max(self._max_hosts, len(self._serving) + 4 * step))
        self._changed.set()

    async def run(self, visitor: Visitor, queue: WriteQueue) -> None:
        frontier = self._frontier
        async with asyncio.TaskGroup() as tasks:
            while True:
                while frontier.has_hosts and len(self._serving) < self._max_hosts and not self.at_limit:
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
            if served >= _PAGES_PER_TURN and len(self._serving) >= self._max_hosts and self._frontier.has_hosts:
                self._frontier.queue_host(host, entry.priority + 1)
                break
            await queue.room()
            if served % _PAGES_PER_TURN == 0:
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
            self._changed.set()
