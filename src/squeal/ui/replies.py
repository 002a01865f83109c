"""A task and an error, as the JSON that the workbench's API gives."""

from __future__ import annotations

import math
from dataclasses import asdict
from typing import Any

from squeal.errors import Error
from squeal.formats.escaping import Value, plain
from squeal.tasks.task import Task
from squeal.ui.arranging import Arranged
from squeal.ui.task_list import Entry


def task_json(task: Task, offset: int, limit: int, clip: int) -> dict[str, Any]:
    """Describe a task, with `limit` rows of each table from `offset`. Text is cut after `clip` characters."""
    progress = _progress(task)  # read first, so that a finished task is never shown without its rows
    is_over = progress["state"] not in ("waiting", "running")
    return progress | {
        "changes": task.changes,
        "notices": task.notices,
        "partial": task.partial_reasons,
        "error": task.error and error_json(task.error),
        "tables": [
            {
                "name": name,
                "columns": columns,
                "total": len(rows),
                "rows": [[_cell(value, clip) for value in row] for row in rows[offset : offset + limit]],
            }
            for name, columns, rows in (task.tables if is_over else ())
        ],
    }


def entry_json(entry: Entry, task: Task) -> dict[str, Any]:
    """Describe a task in the list of them."""
    outcome = {"partial": task.partial_reasons, "error": task.error and error_json(task.error)}
    return _progress(task) | outcome | entry._asdict() | {"rows": sum(len(table.rows) for table in task.tables)}


def table_json(table: Arranged, clip: int) -> dict[str, Any]:
    return table._asdict() | {"rows": [[_cell(value, clip) for value in row] for row in table.rows]}


def error_json(error: Error) -> dict[str, Any]:
    place = {"line": error.place.line, "column": error.place.column} if error.place else {}
    return {"kind": type(error).__name__, "message": str(error), **place}


def _progress(task: Task) -> dict[str, Any]:
    return {
        "id": task.id,
        "state": task.state,
        "seconds": round(task.seconds, 3),
        "tally": asdict(task.tally_so_far),
        "status": task.last_status,
    }


def _cell(value: Value, clip: int) -> Value:
    if isinstance(value, str | bytes) or (isinstance(value, float) and not math.isfinite(value)):
        text = plain(value)
        return text if len(text) <= clip else text[:clip] + "…"
    return value
