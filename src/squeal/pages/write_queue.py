"""Gather visits and write them in batches, often enough that a killed process loses only moments of work."""

from __future__ import annotations

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

from squeal.errors import OperationalError
from squeal.net.replies import is_no_answer
from squeal.pages.outages import WITNESS_WINDOW, UnansweredVisits
from squeal.store.database import BUSY_TIMEOUT, Store, StoreLocked, now
from squeal.store.robots import StoredRobots
from squeal.store.visits import answers_since
from squeal.store.writer import Visit, Writer

NEVER_STORED = ("refused", "skipped")

_INTERVAL = 0.1  # seconds
_FULL = 40  # visits; the parsing workers would run dry during a longer write
_LAST_WAIT = 2.0  # seconds for the lock, after an interruption


class WriteQueue:
    def __init__(self, store: Store, robots: StoredRobots, written: Callable[[Visit], None]) -> None:
        self._store = store
        self._writer = Writer(store)
        self._robots = robots
        self._written = written
        self._visits: list[Visit] = []
        self._unanswered = UnansweredVisits()
        self._after_writing: Callable[[float], None] | None = None

    def add(self, visit: Visit) -> None:
        if is_no_answer(visit.error):
            self._unanswered.held.append(visit)
        elif visit.verdict not in NEVER_STORED:
            self._visits.append(visit)
            if visit.status:
                self._unanswered.note_answer(visit.final_url, visit.checked_at or visit.at)

    async def room(self) -> None:
        """Hold the fetching back when the store cannot keep up."""
        if len(self._visits) >= _FULL:
            await self.flush()

    async def flush(self) -> None:
        # Waiting for another process's lock inside SQLite would stall the loop and time out the requests in flight.
        deadline = time.monotonic() + BUSY_TIMEOUT
        while True:
            try:
                return self._write(busy_timeout=0.02)
            except StoreLocked:
                if time.monotonic() > deadline:
                    raise
                await asyncio.sleep(0.02)

    @asynccontextmanager
    async def running(self, after_writing: Callable[[float], None] | None) -> AsyncIterator[None]:
        """Keep writing. `after_writing` stores what rests on the visits so far, given how long to wait for the lock."""
        self._after_writing = after_writing

        async def keep_flushing() -> None:
            while True:
                await asyncio.sleep(_INTERVAL)
                await self.flush()

        try:
            async with asyncio.TaskGroup() as tasks:
                flusher = tasks.create_task(keep_flushing())
                yield
                flusher.cancel()
            self._settle_unanswered()
            await self.flush()
        except BaseException:
            self._visits += self._unanswered.release_rest()
            with suppress(OperationalError):  # which may be what ended the work
                self._write(_LAST_WAIT)
            raise

    def _settle_unanswered(self) -> None:
        """Queue the visits that are still held. What other statements have just fetched is evidence too."""
        self._visits += self._unanswered.release_witnessed()
        if self._unanswered.held:
            for url, at in answers_since(self._store, now() - WITNESS_WINDOW):
                self._unanswered.note_answer(url, at)
            self._visits += [*self._unanswered.release_witnessed(), *self._unanswered.release_rest()]

    def _write(self, busy_timeout: float) -> None:
        self._robots.save(busy_timeout)
        if self._visits:
            self._visits += self._unanswered.release_witnessed()
            self._writer.write(self._visits, busy_timeout)
            for visit in self._visits:
                self._written(visit)
            self._visits = []
        if self._after_writing:
            self._after_writing(busy_timeout)
