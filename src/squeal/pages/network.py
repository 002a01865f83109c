"""The event loop that does a connection's fetching.

It has a thread of its own, so callers may be inside another loop, as in Jupyter. The caller sleeps while work runs
there, which is what lets both threads use the one SQLite handle.
"""

from __future__ import annotations

import asyncio
import threading
from collections import defaultdict, deque
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Coroutine, Sequence
from contextlib import asynccontextmanager
from typing import Any, TypeVar

from squeal import urls
from squeal.errors import Cancelled
from squeal.net.client import Client
from squeal.net.transport import OpenTransport
from squeal.pages.job import Job
from squeal.pages.parsers import Parsers
from squeal.pages.rendering import Renderer
from squeal.pages.visitor import Visitor
from squeal.pages.write_queue import WriteQueue
from squeal.settings import Settings
from squeal.store import visits
from squeal.store.database import Store
from squeal.store.robots import StoredRobots
from squeal.store.shared_pace import StoredPace
from squeal.store.writer import Visit

Result = TypeVar("Result")

_SPARE_VISITS = 128  # shared by the hosts
HOSTS_PER_SLOT = 8  # most hosts are between requests at any moment


def visits_at_once(settings: Settings, hosts: int) -> int:
    """Return the visits that each host may have: more than its requests, so that those go on during parsing."""
    return 2 * settings.per_host + min(4 * settings.per_host, _SPARE_VISITS // max(hosts, 1))


async def visit_by_host(
    settings: Settings, hosts: Collection[Sequence[str]], visit: Callable[[str], Awaitable[None]]
) -> None:
    """Visit each host's list of URLs in order, with enough hosts at once to keep every connection busy."""
    each = visits_at_once(settings, len(hosts))
    turns = deque(queue for queue in map(deque, hosts) for _ in range(min(len(queue), each)))

    async def work() -> None:
        while turns:
            queue = turns.popleft()
            while queue:
                await visit(queue.popleft())

    async with asyncio.TaskGroup() as tasks:
        for _ in range(min(len(turns), each * HOSTS_PER_SLOT * settings.concurrency)):
            tasks.create_task(work())


class Network:
    def __init__(self, store: Store, settings: Settings, open_transport: OpenTransport) -> None:
        self._store = store
        self._robots = StoredRobots(store)
        self._parsers = Parsers()
        self._renderer = Renderer(store, settings, self._parsers)
        self._pace = StoredPace(store.path)
        self._command_began = 0
        self._visiting: tuple[Job, Visitor, WriteQueue] | None = None
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="squeal-network", daemon=True)
        self._thread.start()

        async def open_client() -> Client:
            return Client(
                settings,
                self._robots,
                self._host_that_resolved,
                open_transport=open_transport,
                shared_pace=self._pace,
                has_room=self._parsers.has_room,
            )

        self.client = self._wait_for(open_client(), lambda: False)

    def run(self, job: Job, work: Callable[[], Coroutine[Any, Any, Result]]) -> Result:
        """Run `work` on the loop. On Ctrl-C it is cancelled, and gets the time to store what it has."""

        async def begin() -> Result:
            if self._command_began != job.policy.command_began:
                self._command_began = job.policy.command_began
                self.client.begin()
                self._renderer.begin()
            return await work()

        job.on_fetching(job.tally)
        return self._wait_for(begin(), job.cancellation.is_set)

    def run_until_time_is_up(self, job: Job, work: Callable[[], Coroutine[Any, Any, None]]) -> bool:
        """Run `work`, but cancel it if the job's time is up first. Return whether it came to its end."""

        async def race() -> bool:
            task = asyncio.create_task(work())
            try:
                while not task.done() and not job.time_is_up.is_set():
                    await asyncio.wait([task], timeout=0.1)
            finally:
                task.cancel()
                await asyncio.wait([task])
            return not task.cancelled() and task.result() is None

        return self.run(job, race)

    def close(self) -> None:
        async def finish() -> None:
            await self._renderer.close()
            await self._parsers.close()
            await self.client.close()
            self._pace.close()

        self._wait_for(finish(), lambda: False)
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    @asynccontextmanager
    async def visiting(
        self, job: Job, after_writing: Callable[[float], None] | None = None
    ) -> AsyncIterator[tuple[Visitor, WriteQueue]]:
        """Give the job's visitor, which lasts from batch to batch. On leaving, everything visited is in the store."""
        if self._visiting is None or self._visiting[0].state is not job.state:
            queue = WriteQueue(self._store, self._robots, lambda visit: visitor.written(visit))
            visitor = Visitor(job, self._store, self.client, self._parsers, self._renderer, queue.add)
            self._visiting = job, visitor, queue
        _, current, queue = self._visiting
        current.job = job  # its policy may differ from that of the last batch
        async with queue.running(after_writing):
            yield current, queue

    async def visit_all(self, job: Job, wanted: Sequence[str], done: Callable[[Visit, bool], None]) -> None:
        by_host: defaultdict[str, list[str]] = defaultdict(list)
        for url in wanted:
            by_host[urls.authority(url)].append(url)
        self._parsers.expect(len(wanted))
        async with self.visiting(job) as (visitor, queue):

            async def visit(url: str) -> None:
                done(*await visitor.visit(url))
                await queue.room()

            await visit_by_host(job.settings, by_host.values(), visit)

    def _wait_for(self, work: Coroutine[Any, Any, Result], is_cancelled: Callable[[], bool]) -> Result:
        finished = threading.Event()
        started: list[asyncio.Task[Result]] = []

        def start() -> None:
            started.append(self._loop.create_task(work))
            started[0].add_done_callback(lambda _: finished.set())

        self._loop.call_soon_threadsafe(start)
        try:
            while not finished.wait(0.1):
                if is_cancelled():
                    raise Cancelled
        except BaseException:
            self._loop.call_soon_threadsafe(lambda: started[0].cancel())
            finished.wait()
            raise
        error = started[0].exception()
        while isinstance(error, ExceptionGroup):
            error = error.exceptions[0]
        if error:
            raise error
        return started[0].result()

    def _host_that_resolved(self) -> str | None:
        hosts = (urls.host(url) or "" for url in visits.recently_fetched_urls(self._store))
        return next((host for host in hosts if "." in host and not host[-1].isdigit()), None)
