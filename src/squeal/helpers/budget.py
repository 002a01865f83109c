"""Share what is left of `max-searches`, so that a quick helper cannot starve a slow one."""

from __future__ import annotations

import asyncio
from collections.abc import Iterable

from squeal.pages.job import Job


class BudgetSpent(Exception):
    pass


class Budget:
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
        raise BudgetSpent

    def leave(self, helper: str) -> None:
        del self._used[helper]
        self._changed.set()
