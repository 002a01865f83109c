"""Run the watches that the user has given an interval, for as long as the workbench is up."""

from __future__ import annotations

import asyncio
import logging
import time

from squeal.tasks.runner import Lane
from squeal.tasks.task import Task
from squeal.ui.task_list import TaskList
from squeal.ui.views import VIEWS

_LOOK_EVERY = 5  # seconds


async def run_due_watches(tasks: TaskList) -> None:
    started: dict[str, tuple[Task, float]] = {}  # a run that ends in an error leaves its watch due
    while True:
        await asyncio.sleep(_LOOK_EVERY)
        tasks.runner.start(look := Task(_list_due), Lane.OFFLINE)
        await tasks.runner.wait(look, float("inf"))
        tasks.runner.forget(look)
        if look.error:
            logging.getLogger("squeal").warning("cannot see which watches are due: %s", look.error)
        for name, seconds, render, _ in (row for table in look.tables for row in table.rows):
            last, at = started.get(name, (None, 0.0))
            if last is None or (last.is_over and time.monotonic() - at >= seconds):
                task = tasks.start("run_watch", VIEWS["run_watch"], {"name": name}, {"render": render})
                started[name] = task, time.monotonic()


def _list_due(task: Task) -> None:
    task.add("due", [], [schedule for schedule in task.web.watch_schedules() if schedule.is_due])
