"""Cut a finished task's answer into replies that fit an agent's context. Each says how to get the rest.

A reply is JSON, in which a page's text is only ever a string, and so cannot pose as a notice or a field.
"""

from __future__ import annotations

import json
import math
import re
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, NamedTuple, Self

from squeal.agents.guide import DATA_WARNING
from squeal.errors import Cancelled, Error, Mistake, ProgrammingError
from squeal.formats.escaping import Value, plain
from squeal.tasks.task import Task

# Common clients warn of a reply at about 10,000 tokens, and JSON takes three or four characters for each.
MAX_CHARACTERS = 24_000  # of the tables in one reply, as JSON
MAX_ROWS = 200
MAX_CELL = 2000  # characters, unless the answer is a single row
_MIN_CELL = 50
_MAX_NAME = 100
_MAX_REMARKS, _MAX_REMARK = 12, 600


class Cursor(NamedTuple):
    """A place in a task's answer: the start of a row, or with `column`, a place inside one cell."""

    task: str
    table: int = 0
    row: int = 0
    column: int | None = None
    offset: int = 0

    def __str__(self) -> str:
        return ".".join(map(str, self[:3] if self.column is None else self))

    @classmethod
    def parse(cls, text: str) -> Self:
        if not re.fullmatch(r"\w+(?:(?:\.[0-9]{1,12}){2}){1,2}", text):
            raise ProgrammingError("that is not a cursor; give one exactly as a reply had it")
        task, *numbers = text.split(".")
        return cls(task, *map(int, numbers))


def as_text(reply: object) -> str:
    return json.dumps(reply, ensure_ascii=False, separators=(",", ":"))


def first_reply(task: Task) -> dict[str, Any]:
    """Describe a task, with its first rows. One that failed may have the rows of its earlier statements."""
    reply = rows_reply(task, Cursor(task.id))
    facts = {
        "done": not (task.error or task.tables),  # a statement such as CREATE gives no other sign
        "changes": task.changes,
        "pages": {name: count for name, count in asdict(task.tally).items() if count},
    }
    return (error_reply(task.error) if task.error else {}) | reply | {key: fact for key, fact in facts.items() if fact}


def later_reply(task: Task, cursor: Cursor) -> dict[str, Any]:
    try:
        row = task.tables[cursor.table].rows[cursor.row :][:1]
        value = None if cursor.column is None else row[0][cursor.column]
    except IndexError:
        raise ProgrammingError("the answer has no such place; give a cursor exactly as a reply had it") from None
    if cursor.column is None:
        return rows_reply(task, cursor)
    return {"warning": DATA_WARNING, "text": _cell(value, cursor, MAX_CHARACTERS)}


def error_reply(error: Error) -> dict[str, Any]:
    reply = {"error": _shortened(error.message, _MAX_REMARK) + (f"\n{error.place}" if error.place else "")}
    if isinstance(error, Cancelled):
        reply["advice"] = "Repeat a query or crawl to go on from there, or ask for less, with a filter or a LIMIT."
    elif isinstance(error, ProgrammingError) and error.mistake is Mistake.SYNTAX:
        reply["advice"] = "The dialect is SQLite's. The tool `schema` has examples."
    elif isinstance(error, ProgrammingError) and error.mistake:
        reply["advice"] = "The tool `schema` lists the tables, their columns and the functions."
    return reply


def rows_reply(task: Task, start: Cursor) -> dict[str, Any]:
    """Return the rows from `start` that fit. Every part repeats the remarks, since they qualify its rows too."""
    tables, following = _tables(task, start)
    parts = {
        "warning": DATA_WARNING,
        "partial": _remarks(task.partial_reasons),
        "notices": _remarks(task.notices),
        "tables": tables,
        "next_cursor": following and str(following),
    }
    return {key: part for key, part in parts.items() if part}


def _tables(task: Task, start: Cursor) -> tuple[list[dict[str, Any]], Cursor | None]:
    """Return the tables of one reply, and where the next begins. A reply has at least one row, however wide."""
    shown: list[dict[str, Any]] = []
    room, count = MAX_CHARACTERS, 0
    for number, (name, columns, rows) in enumerate(task.tables[start.table :], start.table):
        first = start.row if number == start.table else 0
        names = [_shortened(column, _MAX_NAME) for column in columns]
        table: dict[str, Any] = {"name": name, "columns": names, "total_rows": len(rows), "offset": first, "rows": []}
        room -= len(as_text(table))
        if room < 0 and shown:
            return shown, Cursor(task.id, number, first)
        shown.append(table)
        for index in range(first, len(rows)):
            place = Cursor(task.id, number, index)
            cells = _row(rows[index], place, MAX_CHARACTERS if len(rows) == 1 else MAX_CELL)
            room -= len(as_text(cells)) + 1
            if count and (room < 0 or count == MAX_ROWS):
                return (shown if table["rows"] else shown[:-1]), place
            table["rows"].append(cells)
            count += 1
    return shown, None


def _row(row: Sequence[Value], place: Cursor, most: int) -> list[Any]:
    """Return a row's cells. The long ones get equal shares of a reply, and `most` characters at most."""
    long = sum(isinstance(value, str | bytes) and len(value) > _MIN_CELL for value in row)
    share = max(_MIN_CELL, min(most, MAX_CHARACTERS // max(long, 1)))
    return [_cell(value, place._replace(column=column), share) for column, value in enumerate(row)]


def _cell(value: Value, place: Cursor, most: int) -> Any:
    """Return a value for JSON. A text that is cut becomes an object, which no page can imitate."""
    if not isinstance(value, str | bytes) and (not isinstance(value, float) or math.isfinite(value)):
        return value
    text = plain(value)
    part = text[place.offset : place.offset + most]
    while (size := len(as_text(part)) - len('""')) > most:  # escapes make it longer
        part = part[: len(part) * most // size]
    end = place.offset + len(part)
    if end >= len(text):
        return part
    return {"start": part, "characters_left": len(text) - end, "cursor": str(place._replace(offset=end))}


def _remarks(remarks: Sequence[str]) -> list[str]:
    distinct = list(dict.fromkeys(remarks))
    shown = [_shortened(remark, _MAX_REMARK) for remark in distinct[:_MAX_REMARKS]]
    if len(distinct) > len(shown):
        shown.append(f"and {len(distinct) - len(shown):,} more")
    return shown


def _shortened(text: str, most: int) -> str:
    """Cut a text in the middle, since a message ends with its remedy."""
    return text if len(text) <= most else f"{text[: most // 2]}…{text[-most // 2 :]}"
