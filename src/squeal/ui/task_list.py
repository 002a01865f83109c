"""Start the workbench's tasks, and remember what was asked of those that the user can come back to."""

from __future__ import annotations

import time
from collections.abc import Mapping
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from squeal.language.passwords import value_without_passwords, without_passwords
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
            self._entries[task] = Entry(name, _without_passwords(arguments), time.time())
        if "sql" in arguments:  # it may use the user's variables and temporary tables
            self.runner.start_program(task, arguments["sql"], takes_its_turn=route.fetches)
        else:
            self.runner.start(task, Lane.FETCHING if route.fetches else Lane.OFFLINE)
        return task

    def listed(self) -> list[tuple[Task, Entry]]:
        """Return the tasks that are running or kept, newest first."""
        return [(task, self._entries[task]) for task in reversed(self.runner.tasks) if task in self._entries]


def _without_passwords(arguments: Mapping[str, Any]) -> dict[str, Any]:
    def public(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(public, value))
        return value_without_passwords(value) if isinstance(value, str) else value

    shown = {name: public(value) for name, value in arguments.items() if name != "parameters"}
    return shown | ({"sql": without_passwords(arguments["sql"])} if "sql" in arguments else {})
