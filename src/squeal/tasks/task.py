"""One request's work: what it has produced so far, and how to stop it."""

from __future__ import annotations

import logging
import secrets
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace

from squeal.connection import Connection
from squeal.connection.operation import Table, rows_of
from squeal.engine.engine import Result
from squeal.errors import Cancelled, Error
from squeal.language.listener import GatheringListener
from squeal.pages.job import Job, Tally
from squeal.store.database import Row

MAX_ROWS = 200_000
MAX_CHARACTERS = 200_000_000


class Task(GatheringListener):
    """A task runs in a worker thread. Any other thread may read it, and call `stop`."""

    _shows_partial_answers = True

    def __init__(self, work: Callable[[Task], object]) -> None:
        super().__init__()
        self.id = secrets.token_hex(8)
        self.state = "waiting"  # then running, and then done, failed or cancelled
        self.tables: list[Table] = []
        self.queries: dict[int, str] = {}  # the SQL that gives a table's rows, by the table's number
        self.settings: dict[str, object] = {}  # those that differ for this task
        self.characters = 0  # in the tables
        self.changes = 0
        self.last_status = ""
        self.error: Error | None = None
        self._work = work
        self._current = Tally()  # of the job that is running
        self._began = self._ended = 0.0
        self._rows = 0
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
    def tally_so_far(self) -> Tally:
        return replace(self.tally + self._current, waiting=self._current.waiting)

    @property
    def web(self) -> Connection:
        assert self._web, "a task has a connection only while it runs"
        return self._web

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
        except Exception as error:  # the caller must hear of it, and the server go on
            logging.getLogger("squeal").exception("a task failed")
            self.error = Error(f"Squeal failed ({type(error).__name__}); the server's terminal has the details")
        self._end()

    def stop(self, why: str) -> None:
        """Ask the task to stop. A program may be between two statements, so call this until the task is over."""
        with self._lock:
            self._why_stopped = self._why_stopped or why
            if self.state == "waiting":
                self.error = Cancelled()
                self._end()
            elif self._web:
                self._web.cancel()

    def stop_fetching(self) -> None:
        """Ask the task to answer from what it has. As with `stop`, call this until the task is over."""
        with self._lock:
            if self._web:
                self._web.stop_fetching()

    def add(self, name: str, columns: Sequence[str], rows: Iterable[Row], sql: str | None = None) -> None:
        """Keep a table. If the task is stopped meanwhile, it has the rows that came until then."""
        if sql:
            self.queries[len(self.tables)] = sql
        self.tables.append(table := Table(name, columns, []))
        for row in rows:
            size = sum(len(value) if isinstance(value, str | bytes) else 8 for value in row)
            if self._rows == MAX_ROWS or self.characters + size > MAX_CHARACTERS:
                limits = f"{MAX_ROWS:,} rows or {MAX_CHARACTERS:,} characters"
                self.partial_reasons.append(f"the server keeps {limits}; `squeal query` gives them all")
                break
            table.rows.append(tuple(row))
            self._rows += 1
            self.characters += size

    def add_records(self, name: str, records: Iterable[object], columns: Sequence[str], sql: str | None = None) -> None:
        self.add(name, columns, rows_of(records, columns), sql)

    def result(self, result: Result) -> None:
        self.changes += max(result.changes, 0)
        if result.columns:
            self.add("rows", result.columns, result.rows)

    def fetching(self, tally: Tally) -> None:
        self._current = tally

    def status(self, text: str) -> None:
        self.last_status = text

    def finished(self, job: Job) -> None:
        self._current = Tally()
        super().finished(job)

    def _run_on(self, web: Connection) -> None:
        self._web = web
        try:
            with web.using(**self.settings):
                self._work(self)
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
