"""The Watches screen."""

from __future__ import annotations

import json

from squeal.apps.extracting.queries import identifier, json_path
from squeal.errors import ProgrammingError
from squeal.language.listener import GatheringListener
from squeal.language.passwords import without_passwords
from squeal.planner.tokens import quote_text
from squeal.store.watches import Watch
from squeal.tasks.task import Task
from squeal.ui.adapters import add_sql, fetching_view, look_up, view
from squeal.wording import distinct

_WHAT_CHANGED = """(SELECT
        group_concat(o.key || ': ' || ifnull(o.value, 'null') || ' → ' || ifnull(n.value, 'null'), '; ')
     FROM json_each(old_row) o JOIN json_each(new_row) n ON n.key = o.key WHERE o.value IS NOT n.value)"""


@view
def watch_list(task: Task) -> None:
    seconds = {schedule.watch: schedule.seconds for schedule in task.web.watch_schedules()}
    rows = [(*watch, seconds.get(watch.name)) for watch in task.web.watches(listener=GatheringListener())]
    task.add("watches", [*Watch._fields, "seconds"], rows)


@view
def watch_changes(task: Task, name: str) -> None:
    latest = "MSELECT coalesce(new_row, old_row) FROM watch_change WHERE watch = :name ORDER BY id DESC LIMIT 1"
    keys = [key for (row,) in look_up(task, latest, name=name) for key in json.loads(row)]
    values = ["substr(seen_at, 1, 16)", "change", _WHAT_CHANGED]
    values += [f"coalesce(new_row, old_row) ->> {json_path(key)}" for key in keys]
    names = map(identifier, distinct(["seen", "change", "what_changed", *keys]))
    selected = ",\n    ".join(f"{value} AS {column}" for value, column in zip(values, names, strict=True))
    rest = f"FROM watch_change c WHERE watch = {quote_text(name)} ORDER BY c.id DESC"
    add_sql(task, "changes", f"MSELECT {selected}\n{rest}")


@fetching_view
def start_watch(task: Task, name: str, sql: str, key: list[str], seconds: int | None = None) -> None:
    if any(watch.name == name for watch in task.web.watches(listener=GatheringListener())):
        raise ProgrammingError(f"another watch is named {name}")
    if without_passwords(sql) != sql:
        raise ProgrammingError("a watch keeps no password, so it could not run again; use squeal login for that site")
    run = task.web.watch(sql, key, name=name, listener=task)
    task.add("changes", run.columns, run.rows)
    task.web.schedule_watch(run.name, seconds)


@fetching_view
def run_watch(task: Task, name: str) -> None:
    for watch in task.web.watches(listener=task):
        if watch.name == name:
            run = task.web.watch(watch.query, watch.key, json.loads(watch.parameters), name=name, listener=task)
            return task.add("changes", run.columns, run.rows)
    raise ProgrammingError(f"no such watch: {name}")


@view
def schedule_watch(task: Task, name: str, seconds: int | None = None) -> None:
    task.web.schedule_watch(name, seconds)
