"""Answer queries, and pass them on. The store is used off the event loop, so that slow work delays no relaying."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from squeal.helpers.peering import wire
from squeal.helpers.peering.group import Group
from squeal.helpers.peering.messages import Query, Response
from squeal.helpers.peering.routing import Seen
from squeal.pages.job import Job
from squeal.pages.policy import Policy
from squeal.peer import shelf
from squeal.peer.sharing import Choice, doubts, shared_pages
from squeal.settings import Settings
from squeal.store import peers, search_index
from squeal.store.database import Store
from squeal.store.derived import GoodPage

Value = TypeVar("Value")

_FEW = 500  # pages


class _Desk:
    """A store with a thread of its own."""

    def __init__(self, settings: Settings) -> None:
        self.store, self.job = Store(settings.store_path), Job(Policy(settings))
        self.store.while_waiting = self.job.check_cancelled
        self._thread = ThreadPoolExecutor(1)

    async def do(self, work: Callable[..., Value], *arguments: Any) -> Value:
        def run() -> Value:
            with self.store.translating_errors():
                return work(*arguments)

        return await asyncio.get_running_loop().run_in_executor(self._thread, run)

    def close(self) -> None:
        self.job.cancellation.set()
        self._thread.shutdown(cancel_futures=True)
        self.store.close()


class Answerer:
    def __init__(self, settings: Settings, choice: Choice, name: str) -> None:
        self._settings, self._choice, self._name = settings, choice, name
        self._searching, self._routing, self._preparing = (_Desk(settings) for _ in range(3))
        self._group = Group(self._routing.store, settings)
        self._seen = Seen()
        self._profile: dict[int, float] = {}
        self.pages: list[GoodPage] = []
        self.last_asked = time.monotonic()

    async def answer(self, query: Query) -> Response:
        self.last_asked = began = time.monotonic()
        if self._seen.is_repeat(query):
            return Response()
        onward, chosen = await self._routing.do(self._group.route, query)
        desk = self._searching
        own, responses = await asyncio.gather(
            desk.do(shelf.contribute, desk.store, desk.job, self._choice, query, self._name, self._profile),
            wire.send(self._settings, onward, chosen, query.seconds - (time.monotonic() - began)),
        )
        return await self._routing.do(self._group.conclude, query, own, responses)

    async def start(self, say: Callable[[str], None]) -> None:
        desk = self._preparing
        await desk.do(peers.end_idle_crawl, desk.store, None)  # one that a crash left open
        if self._choice != Choice() and (new := await desk.do(search_index.count_unindexed, desk.store)) > _FEW:
            say(f"Indexing {new:,} pages first; that is done only once.")
        await self.refresh()
        for doubt in await desk.do(doubts, desk.store, self._choice, self.pages):
            say(f"note: {doubt}")

    async def refresh(self) -> None:
        """Take in what the store has gained or lost."""
        desk = self._preparing
        pages = await desk.do(shared_pages, desk.store, self._settings, self._choice)
        if pages != self.pages:
            if not set(self.pages) <= set(pages):
                self._profile = {}  # it tells of pages that are no longer shared
            self._profile = await desk.do(shelf.prepare, desk.store, desk.job, pages)
            self.pages = pages

    def close(self) -> None:
        for desk in (self._searching, self._routing, self._preparing):
            desk.close()
