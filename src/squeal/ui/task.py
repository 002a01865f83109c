"""One request's work: what it has produced so far, and how to stop it."""

from __future__ import annotations

import logging
import secrets
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field

from squeal.connection import Connection
from squeal.engine.engine import Result
from squeal.errors import Cancelled, Error
from squeal.language.listener import Listener
from squeal.pages.job import Job, Tally
from squeal.store.database import Row

MAX_ROWS = 200_000
MAX_CHARACTERS = 200_000_000


@dataclass
class Table:
    name: str
    columns: Sequence[str]
    rows: list[Row] = field(default_factory=list)


class Task(Listener):
    """`run` is called in a worker thread; the rest may be read, and `stop` called, from any other."""

    _shows_partial_answers = True

    def __init__(self, work: Callable[[Connection, Task], object]) -> None:
        self.id = secrets.token_hex(8)
        self.state = "waiting"  # then running, and then done, failed or cancelled
        self.tables: list[Table] = []
        self.notices: list[str] = []
        self.partial: list[str] = []
        self.changes = 0
        self.last_status = ""
        self.error: Error | None = None
        self._work = work
        self._settled, self._current = Tally(), Tally()
        self._began = self._ended = 0.0
        self._rows = self._characters = 0
        self._web: Connection | None = None
        self._why_stopped: str | None = None
        self._lock = threading.Lock()

    @property
    def is_over(self) -> bool:
        return self.state not in ("waiting", "running")

    @property
    def seconds(self) -> float:
        return self._began and (self._ended or time.monotonic()) - self._began

    @property
    def tally(self) -> Tally:
        total = self._settled + self._current
        total.waiting = self._current.waiting
        return total

    def run(self, connect: Callable[[], AbstractContextManager[Connection]]) -> None:
        with self._lock:
            if self.is_over:
                return
            self._began, self.state = time.monotonic(), "running"
        try:
            with connect() as web:
                self._run_on(web)
        except Error as error:
            self.error = error
        except Exception as error:  # the page must hear of it, and the server go on
            logging.getLogger("squeal").exception("a task failed")
            self.error = Error(f"Squeal failed ({type(error).__name__}); the server's terminal has the details")
        self._end()

    def stop(self, why: str) -> None:
        """A program may be between two statements, so call it until the task is over."""
        with self._lock:
            self._why_stopped = self._why_stopped or why
            if self.state == "waiting":
                self.error = Cancelled()
                self._end()
            elif self._web:
                self._web.cancel()

    def add(self, name: str, columns: Sequence[str], rows: Iterable[Row]) -> None:
        table = Table(name, columns)
        for row in rows:
            self._rows += 1
            self._characters += sum(len(value) if isinstance(value, str | bytes) else 8 for value in row)
            if self._rows > MAX_ROWS or self._characters > MAX_CHARACTERS:
                limits = f"{MAX_ROWS:,} rows or {MAX_CHARACTERS:,} characters"
                self.partial.append(f"the workbench keeps {limits}; `squeal query` gives them all")
                break
            table.rows.append(tuple(row))
        self.tables.append(table)

    def result(self, result: Result) -> None:
        self.changes += max(result.changes, 0)
        if result.columns:
            self.add("rows", result.columns, result.rows)

    def fetching(self, tally: Tally) -> None:
        self._current = tally

    def status(self, text: str) -> None:
        self.last_status = text

    def finished(self, job: Job) -> None:
        self._settled, self._current = self._settled + job.tally, Tally()
        self.notices += [notice for notice in job.state.notices if notice not in self.notices]
        self.partial += job.partial_reasons

    def _run_on(self, web: Connection) -> None:
        self._web = web
        try:
            self._work(web, self)
        finally:
            with self._lock:
                self._web = None
            if web.in_transaction:  # it would keep every other program from writing
                web.rollback()
                self.notices.append("the transaction was never committed, so it is rolled back")

    def _end(self) -> None:
        self._ended = time.monotonic()
        if isinstance(self.error, Cancelled):
            self.error.message = f"{self._why_stopped}; what was fetched is kept"
        self.state = "cancelled" if isinstance(self.error, Cancelled) else "failed" if self.error else "done"
