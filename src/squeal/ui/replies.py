"""A task and an error, as the JSON that the workbench's API gives."""

from __future__ import annotations

import math
from dataclasses import asdict
from typing import Any

from squeal.errors import Error
from squeal.formats.escaping import Value, plain
from squeal.tasks.task import Task


def task_json(task: Task, offset: int, limit: int, clip: int) -> dict[str, Any]:
    """Describe a task, with `limit` rows of each table from `offset`. Text is cut after `clip` characters."""
    is_over = task.is_over  # read first, so that a finished task is never shown without its rows
    return {
        "id": task.id,
        "state": task.state if is_over or task.state == "waiting" else "running",
        "seconds": round(task.seconds, 3),
        "tally": asdict(task.tally_so_far),
        "status": task.last_status,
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


def error_json(error: Error) -> dict[str, Any]:
    place = {"line": error.place.line, "column": error.place.column} if error.place else {}
    return {"kind": type(error).__name__, "message": str(error), **place}


def _cell(value: Value, clip: int) -> Value:
    if isinstance(value, str | bytes) or (isinstance(value, float) and not math.isfinite(value)):
        text = plain(value)
        return text if len(text) <= clip else text[:clip] + "…"
    return value
