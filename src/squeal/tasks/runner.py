"""Run tasks off the event loop, within the deadline.

Those that may fetch take turns on one connection, so that one scheduler sees all requests to a host, and variables
and procedures last as they do in the shell. The others get an offline connection each, and never wait for those.
"""

from __future__ import annotations

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, nullcontext
from dataclasses import replace

from squeal.connection import Connection
from squeal.settings import Settings
from squeal.tasks.task import Task

_KEPT = {True: 10, False: 50}  # finished tasks, by whether they may fetch
_TICK = 0.02  # seconds


class Runner:
    def __init__(self, settings: Settings, deadline: float, command: str) -> None:
        """`command` is the one whose flag sets the deadline."""
        self._settings, self._command = settings, command
        self._deadline = deadline
        self._web = Connection(self._settings)
        self._threads = {True: ThreadPoolExecutor(1), False: ThreadPoolExecutor(4)}
        self._tasks: dict[bool, dict[str, Task]] = {True: {}, False: {}}
        self._watchers: set[asyncio.Task[None]] = set()

    def start(self, task: Task, may_fetch: bool) -> None:
        tasks = self._tasks[may_fetch]
        for old in [old for old in tasks.values() if old.is_over][: -_KEPT[may_fetch]]:
            del tasks[old.id]
        tasks[task.id] = task
        self._threads[may_fetch].submit(self._run, task, may_fetch)
        watcher = asyncio.create_task(self._watch(task))
        self._watchers.add(watcher)
        watcher.add_done_callback(self._watchers.discard)

    def find(self, task_id: str) -> Task | None:
        return self._tasks[True].get(task_id) or self._tasks[False].get(task_id)

    async def wait(self, task: Task, seconds: float) -> None:
        until = asyncio.get_running_loop().time() + seconds
        while not task.is_over and asyncio.get_running_loop().time() < until:
            await asyncio.sleep(_TICK)

    async def stop(self, task: Task, why: str = "it was cancelled") -> None:
        while not task.is_over:
            task.stop(why)
            await self.wait(task, _TICK)

    async def close(self) -> None:
        await asyncio.gather(*(self.stop(task) for tasks in self._tasks.values() for task in tasks.values()))
        for threads in self._threads.values():
            threads.shutdown()
        self._web.close()

    async def _watch(self, task: Task) -> None:
        while not task.is_over and task.seconds < self._deadline:
            await self.wait(task, self._deadline - task.seconds)
        flag = f"squeal {self._command} --deadline"
        await self.stop(task, f"it reached the deadline of {self._deadline:g} s (see `{flag}`)")

    def _run(self, task: Task, may_fetch: bool) -> None:
        if may_fetch:
            task.run(lambda: nullcontext(self._web))
        else:
            task.run(lambda: closing(Connection(replace(self._settings, offline=True))))
