"""Run tasks off the event loop, within the deadline, and keep the latest answers.

Tasks run side by side, each on a connection of its own. Those keep to one pace at each host, through the store.
"""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from enum import Enum
from queue import Empty, LifoQueue

from squeal.connection import Connection
from squeal.language.phrases import names_written
from squeal.planner.tokens import tokenize
from squeal.settings import Settings
from squeal.tasks.task import MAX_CHARACTERS, Task

_TICK = 0.02  # seconds
_MOST_IDLE = 2  # connections of a pool; each may hold worker processes, a browser and a cache
_LONGEST_WIND_DOWN = 30  # seconds


class Lane(Enum):
    """The kind of connection that a task needs."""

    SESSION = "the one that lasts, and so has the temporary tables; its tasks take turns"
    FETCHING = "any, with the session's variables, functions and procedures"
    OFFLINE = "any that cannot fetch"


_AT_ONCE = {Lane.SESSION: 1, Lane.FETCHING: 16, Lane.OFFLINE: 6}
_KEPT = {Lane.SESSION: 10, Lane.FETCHING: 200, Lane.OFFLINE: 200}  # finished tasks


class _Pool:
    """Connections that are opened when none is free."""

    def __init__(self, connect: Callable[[], Connection]) -> None:
        self._connect = connect
        self._idle: LifoQueue[Connection] = LifoQueue()

    @contextmanager
    def connection(self) -> Iterator[Connection]:
        try:
            web = self._idle.get_nowait()
        except Empty:
            web = self._connect()
        try:
            yield web
        finally:
            if self._idle.qsize() < _MOST_IDLE:
                self._idle.put(web)
            else:
                web.close()

    def close(self) -> None:
        while not self._idle.empty():
            self._idle.get().close()


class Runner:
    def __init__(self, settings: Settings, deadline: float, command: str, winds_down: bool = False) -> None:
        """`command` is the one whose flag sets the deadline.

        A runner that `winds_down` has a task stop fetching shortly before that, so that it can give a partial answer.
        """
        self._deadline, self._command = deadline, command
        self._stop_fetching_at = deadline - winds_down * min(deadline / 5, _LONGEST_WIND_DOWN)
        self._web = Connection(settings)
        self._temporary_names: set[str] = set()
        self._pools = {
            Lane.FETCHING: _Pool(self._web.sibling),
            Lane.OFFLINE: _Pool(lambda: Connection(replace(settings, offline=True))),
        }
        self._threads = {lane: ThreadPoolExecutor(count) for lane, count in _AT_ONCE.items()}
        self._tasks: dict[Task, Lane] = {}  # oldest first
        self._writes: dict[Task, set[str]] = {}  # what each program that has not ended may change
        self._watchers: set[asyncio.Task[None]] = set()

    def start(self, task: Task, lane: Lane, after: Collection[Task] = ()) -> None:
        """Run a task once those in `after` have ended."""
        self._drop_old_answers()
        self._tasks[task] = lane
        watcher = asyncio.create_task(self._run(task, lane, after))
        self._watchers.add(watcher)
        watcher.add_done_callback(self._watchers.discard)

    def start_program(self, task: Task, sql: str, takes_its_turn: bool) -> None:
        """Run a task that reads the user's SQL, in the session if that may make or use a temporary table.

        One that `takes_its_turn` waits for the earlier programs that write something which it names.
        """
        tokens = tokenize(sql)
        words = {token.value.lower() for token in tokens if token.kind in ("word", "quoted")}
        self._writes = {other: names for other, names in self._writes.items() if not other.is_over}
        after = [other for other, names in self._writes.items() if takes_its_turn and names & words]
        needs_session = (
            not words.isdisjoint({"temp", "temporary", *self._temporary_names})
            or any(word.startswith("#") for word in words)
            or any(self._tasks[other] is Lane.SESSION for other in after)
        )
        if takes_its_turn:
            self._writes[task] = names_written(tokens)
        self.start(task, Lane.SESSION if needs_session else Lane.FETCHING, after)

    @property
    def tasks(self) -> list[Task]:
        """The tasks that are running or kept, oldest first."""
        return list(self._tasks)

    def find(self, task_id: str) -> Task | None:
        return next((task for task in self._tasks if task.id == task_id), None)

    def forget(self, task: Task) -> None:
        if task.is_over:
            self._tasks.pop(task, None)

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
        for threads in self._threads.values():
            threads.shutdown()
        for pool in self._pools.values():
            pool.close()
        self._web.close()

    @contextmanager
    def _session(self) -> Iterator[Connection]:
        try:
            yield self._web
        finally:
            self._temporary_names = self._web.temporary_names()

    def _drop_old_answers(self) -> None:
        """Keep the latest finished tasks of each lane, as far as they fit together into the room of one."""
        room, places = MAX_CHARACTERS, dict(_KEPT)
        for task, lane in reversed(list(self._tasks.items())):
            if not task.is_over:
                continue
            if places[lane] and task.characters <= room:
                places[lane] -= 1
                room -= task.characters
            else:
                del self._tasks[task]

    async def _run(self, task: Task, lane: Lane, after: Collection[Task]) -> None:
        while not task.is_over and not all(other.is_over for other in after):
            await asyncio.sleep(_TICK)
        if task.is_over:
            return
        connect: Callable[[], AbstractContextManager[Connection]]
        connect = self._session if lane is Lane.SESSION else self._pools[lane].connection
        self._threads[lane].submit(task.run, connect)
        while not task.is_over and task.seconds < self._stop_fetching_at:
            await self.wait(task, self._stop_fetching_at - task.seconds)
        while not task.is_over and task.seconds < self._deadline:
            task.stop_fetching()
            await self.wait(task, _TICK)
        why = f"it reached the deadline of {self._deadline:g} s (see `squeal {self._command} --deadline`)"
        await self.stop(task, f"{why}; its last status was: {task.last_status}" if task.last_status else why)
