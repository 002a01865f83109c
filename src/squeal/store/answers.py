"""The stored answers of outside helpers. Earlier answers are kept, for `as-of`."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from squeal.store.database import Row, Store, as_json

_COLUMNS = "helper, kind, question, base_url, max(asked_at), wanted, results"


class Answer(NamedTuple):
    helper: str
    kind: str
    question: str
    base_url: str
    asked_at: int
    wanted: int
    results: Sequence[Sequence[Any]]


def latest(
    store: Store, helper: str, base_url: str, kind: str, questions: Sequence[str], read_time: int
) -> dict[str, Answer]:
    """Return the last answer by `read_time` to each of the questions that has one."""
    rows = store.rows(
        f"""SELECT {_COLUMNS} FROM squeal_answer
            WHERE kind = ? AND question IN (SELECT value FROM json_each(?))
              AND helper = ? AND base_url = ? AND asked_at <= ?
            GROUP BY question""",
        (kind, as_json(questions), helper, base_url, read_time),
    )
    return {answer.question: answer for answer in map(_read, rows)}


def all_latest(store: Store, kind: str, read_time: int) -> list[Answer]:
    """Return each helper's last answer by `read_time` to each question."""
    sql = f"SELECT {_COLUMNS} FROM squeal_answer WHERE kind = ? AND asked_at <= ? GROUP BY question, helper"
    return [_read(row) for row in store.rows(sql, (kind, read_time))]


def save(store: Store, answers: Sequence[Answer]) -> None:
    if answers:
        rows = [(*answer[:-1], json.dumps(answer.results, ensure_ascii=False)) for answer in answers]
        with store.writing():
            store.db.executemany("INSERT OR REPLACE INTO squeal_answer VALUES (?, ?, ?, ?, ?, ?, ?)", rows)


def _read(row: Row) -> Answer:
    return Answer._make((*row[:-1], json.loads(row[-1])))
