"""A task as JSON."""

from __future__ import annotations

import math
from dataclasses import asdict
from typing import Any

from squeal.errors import Error
from squeal.formats.cells import Value, plain
from squeal.ui.task import Task


def task_json(task: Task, offset: int, limit: int, clip: int) -> dict[str, Any]:
    """Of each table, `limit` rows from `offset`. Text is cut after `clip` characters."""
    is_over = task.is_over  # read first, so that a finished task is never shown without its rows
    return {
        "id": task.id,
        "state": task.state if is_over or task.state == "waiting" else "running",
        "seconds": round(task.seconds, 3),
        "tally": asdict(task.tally),
        "status": task.last_status,
        "changes": task.changes,
        "notices": task.notices,
        "partial": task.partial,
        "error": task.error and error_json(task.error),
        "tables": [
            {
                "name": table.name,
                "columns": table.columns,
                "total": len(table.rows),
                "rows": [[_cell(value, clip) for value in row] for row in table.rows[offset : offset + limit]],
            }
            for table in (task.tables if is_over else ())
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
