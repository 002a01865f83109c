"""Start the workbench's tasks, and remember what was asked of those that the user can come back to."""

from __future__ import annotations

import time
from collections.abc import Mapping
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from squeal.tasks.route import Route
from squeal.tasks.runner import Lane, Runner
from squeal.tasks.task import Task
from squeal.ui.equivalents import equivalent_query


class Entry(NamedTuple):
    operation: str
    arguments: Mapping[str, Any]
    started_at: float  # seconds since 1970


class TaskList:
    """The work that may fetch is listed. What a screen reads in order to draw itself is not."""

    def __init__(self, runner: Runner) -> None:
        self.runner = runner
        self._entries: WeakKeyDictionary[Task, Entry] = WeakKeyDictionary()

    def start(self, name: str, route: Route, arguments: Mapping[str, Any], settings: Mapping[str, Any]) -> Task:
        task = route.task(arguments)
        task.settings.update(settings)
        if sql := equivalent_query(name, arguments):
            task.queries[0] = sql
        if route.fetches:
            self._entries[task] = Entry(name, arguments, time.time())
        if "sql" in arguments:  # it may use the user's variables and temporary tables
            self.runner.start(task, self.runner.lane_for(arguments["sql"]))
        else:
            self.runner.start(task, Lane.FETCHING if route.fetches else Lane.OFFLINE)
        return task

    def listed(self) -> list[tuple[Task, Entry]]:
        """Return the tasks that are running or kept, newest first."""
        return [(task, self._entries[task]) for task in reversed(self.runner.tasks) if task in self._entries]
