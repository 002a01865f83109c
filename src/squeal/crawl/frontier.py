"""A Mercator frontier.

The front queues are the stored entries, in order of priority. Each host that is being served has a back queue in
memory, refilled from them. A heap holds the hosts that await their turn, and `net/` the times at which each is due.

Changes wait in memory until `save`, which follows the writing of the pages. So a URL is never done in the store
before its page and its links' entries are there, and a crawl can be killed at any moment.
"""

from __future__ import annotations

import heapq
from collections import Counter, defaultdict, deque
from collections.abc import Iterable
from itertools import count

from squeal import urls
from squeal.crawl.scope import Rules
from squeal.store import strings
from squeal.store.crawls import Entry, StoredCrawl
from squeal.store.writer import mark_followed

_REFILL = 64


class Frontier:
    def __init__(self, stored: StoredCrawl, rules: Rules) -> None:
        self._stored = stored
        self._rules = rules
        self._back_queues: dict[str, deque[Entry]] = {}
        self._drained: set[str] = set()  # hosts that need no look at the store until something is added
        self._out: defaultdict[str, set[str]] = defaultdict(set)  # by host: read from the store, not yet settled there
        self._heap: list[tuple[float, int, str]] = []
        self._in_heap: set[str] = set()
        self._arrivals = count()
        self._pages_by_site: Counter[str] = Counter()
        self._found: list[Entry] = []
        self._settled: list[tuple[Entry, int]] = []
        self._followed: list[str] = []
        self.waiting = self.taken = 0
        for host, priority, waiting, settled in stored.hosts():
            self.waiting += waiting
            self.taken += settled
            self._count(host, settled)
            if priority is not None:
                self.offer(host, priority)

    @property
    def has_hosts(self) -> bool:
        return bool(self._heap)

    def offer(self, host: str, priority: float) -> None:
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
        """Nobody serves this host for now, so its back queue goes back to the store."""
        self._out[host].difference_update(entry.url for entry in self._back_queues.pop(host, ()))
        self._drained.discard(host)
        if not self._out[host]:
            del self._out[host]

    def settle(self, entry: Entry, state: int, found: Iterable[Entry], followed: str | None) -> None:
        self._settled.append((entry, state))
        self._found += found
        self._followed += [followed] if followed else []

    def save(self, patience: float) -> None:
        if not self._settled:
            return
        store = self._stored.store
        with store.writing(patience):
            added = self._stored.add(self._found, revisit_if_shallower=self._rules.depth is not None)
            self._stored.finish(self._settled)
            mark_followed(store, strings.known_ids(store, self._followed, are_urls=True).values())
        self.waiting += len(added)
        for host, priority in added:
            self.offer(host, priority)
        for entry, _ in self._settled:
            host = urls.authority(entry.url)
            self._out[host].discard(entry.url)
            if self._rules.depth is not None:  # it may wait again, if it was found by a shorter way while it was out
                self.offer(host, entry.priority)
            if not self._out[host]:
                del self._out[host]
        self._found, self._settled, self._followed = [], [], []

    def _refill(self, host: str) -> deque[Entry]:
        if host in self._drained:
            return deque()
        out = self._out[host]
        # What is out still waits in the store, so it has to be read past. Reading as much again keeps that cheap.
        wanted = len(out) + max(_REFILL, len(out))
        stored = self._stored.waiting_at(host, wanted)
        if len(stored) < wanted:
            self._drained.add(host)
        queue = self._back_queues[host] = deque(entry for entry in stored if entry.url not in out)
        out.update(entry.url for entry in queue)
        return queue

    def _count(self, host: str, pages: int) -> None:
        if self._rules.pages_per_site is not None:
            self._pages_by_site[_site(host)] += pages


def _site(host: str) -> str:
    return urls.site(f"http://{host}/") or host
