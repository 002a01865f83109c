"""Run tasks off the event loop, within the deadline.

Those that may fetch take turns on one connection, so that one scheduler sees all requests to a host, and variables
and procedures last as they do in the shell. The others get an offline connection each, and never wait for those.
"""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import replace
from typing import NamedTuple

from squeal.connection import Connection
from squeal.settings import Settings
from squeal.tasks.task import MAX_CHARACTERS, Task

_TICK = 0.02  # seconds


class _Queue(NamedTuple):
    """The threads and the connections on which one kind of task runs."""

    threads: ThreadPoolExecutor
    connect: Callable[[], AbstractContextManager[Connection]]
    keeps: int  # finished tasks


class Runner:
    def __init__(self, settings: Settings, deadline: float, command: str) -> None:
        """`command` is the one whose flag sets the deadline."""
        self._deadline, self._command = deadline, command
        self._web = Connection(settings)
        offline = replace(settings, offline=True)
        self._fetching = _Queue(ThreadPoolExecutor(1), lambda: nullcontext(self._web), keeps=10)
        self._offline = _Queue(ThreadPoolExecutor(4), lambda: closing(Connection(offline)), keeps=50)
        self._tasks: dict[Task, _Queue] = {}  # oldest first
        self._watchers: set[asyncio.Task[None]] = set()

    def start(self, task: Task, may_fetch: bool) -> None:
        self._drop_old_answers()
        self._tasks[task] = queue = self._fetching if may_fetch else self._offline
        queue.threads.submit(task.run, queue.connect)
        watcher = asyncio.create_task(self._watch(task))
        self._watchers.add(watcher)
        watcher.add_done_callback(self._watchers.discard)

    def find(self, task_id: str) -> Task | None:
        return next((task for task in self._tasks if task.id == task_id), None)

    async def wait(self, task: Task, seconds: float) -> None:
        until = asyncio.get_running_loop().time() + seconds
        while not task.is_over and asyncio.get_running_loop().time() < until:
            await asyncio.sleep(_TICK)

    async def stop(self, task: Task, why: str = "it was cancelled") -> None:
        while not task.is_over:
            task.stop(why)
            await self.wait(task, _TICK)

    async def close(self) -> None:
        await asyncio.gather(*map(self.stop, self._tasks))
        self._fetching.threads.shutdown()
        self._offline.threads.shutdown()
        self._web.close()

    def _drop_old_answers(self) -> None:
        """Keep the latest finished tasks of each queue, as far as they fit together into the room of one."""
        room = MAX_CHARACTERS
        places = {queue: queue.keeps for queue in (self._fetching, self._offline)}
        for task, queue in reversed(list(self._tasks.items())):
            if not task.is_over:
                continue
            if places[queue] and task.characters <= room:
                places[queue] -= 1
                room -= task.characters
            else:
                del self._tasks[task]

    async def _watch(self, task: Task) -> None:
        while not task.is_over and task.seconds < self._deadline:
            await self.wait(task, self._deadline - task.seconds)
        why = f"it reached the deadline of {self._deadline:g} s (see `squeal {self._command} --deadline`)"
        await self.stop(task, f"{why}; its last status was: {task.last_status}" if task.last_status else why)
