"""The PEP 249 cursor."""

from __future__ import annotations

import logging
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING, Self

from squeal.engine.engine import Result
from squeal.errors import InterfaceError, PartialAnswer
from squeal.language.listener import Listener
from squeal.language.parameters import Parameters
from squeal.pages.job import Job, Tally
from squeal.store.database import Row

if TYPE_CHECKING:
    from squeal.connection.base import BaseConnection

_log = logging.getLogger("squeal")


class _Collector(Listener):
    def __init__(self) -> None:
        self.results: deque[tuple[list[str], list[Row]]] = deque()
        self.changes = -1
        self.last_rowid: int | None = None
        self.notices: list[str] = []
        self.gaps: list[str] = []
        self.tally = Tally()

    def result(self, result: Result) -> None:
        rows = list(result.rows)
        if result.columns:
            self.results.append((result.columns, rows))
        if result.changes >= 0:
            self.changes = max(self.changes, 0) + result.changes
            self.last_rowid = result.last_rowid

    def finished(self, job: Job) -> None:
        self.notices += [notice for notice in job.notices if notice not in self.notices]
        self.gaps += job.gaps
        self.tally += job.tally


class Cursor:
    """`execute` reads the whole answer, so any number of cursors can be open."""

    arraysize = 1

    def __init__(self, connection: BaseConnection) -> None:
        self.connection = connection
        self.description: list[tuple[str, None, None, None, None, None, None]] | None = None
        self._last = _Collector()
        self._rows: Iterator[Row] = iter(())
        self._closed = False

    @property
    def rowcount(self) -> int:
        """Rows inserted, updated or deleted; -1 after other statements."""
        return self._last.changes

    @property
    def lastrowid(self) -> int | None:
        return self._last.last_rowid

    @property
    def notices(self) -> list[str]:
        return self._last.notices

    @property
    def partial(self) -> list[str]:
        """Why the last answer was partial; empty if it was complete."""
        return self._last.gaps

    @property
    def tally(self) -> Tally:
        """How many pages were fetched, reused and failed."""
        return self._last.tally

    def execute(self, sql: str, parameters: Parameters | None = None) -> Self:
        return self.executemany(sql, [() if parameters is None else parameters])

    def executemany(self, sql: str, parameter_sets: Iterable[Parameters]) -> Self:
        self._check_open()
        self._last, self._rows, self.description = _Collector(), iter(()), None
        self.connection._run_many(sql, parameter_sets, self._last)
        for notice in self.notices:
            _log.warning("%s", notice)
        columns, rows = self._last.results[0] if self._last.results else ([], [])
        self.nextset()
        if self.partial:
            partial = PartialAnswer(self.partial, columns, rows)
            if not self.connection.settings.allow_partial:
                raise partial
            _log.warning("%s", partial)
        return self

    def nextset(self) -> bool | None:
        """Move to the next result of a procedure or of several statements."""
        if not self._last.results:
            return None
        columns, rows = self._last.results.popleft()
        self.description = [(name, None, None, None, None, None, None) for name in columns]
        self._rows = iter(rows)
        return True

    def fetchone(self) -> Row | None:
        return next(self, None)

    def fetchmany(self, size: int | None = None) -> list[Row]:
        return list(islice(self, self.arraysize if size is None else size))

    def fetchall(self) -> list[Row]:
        self._check_open()
        return list(self._rows)

    def close(self) -> None:
        self._closed, self._rows = True, iter(())

    def setinputsizes(self, sizes: object) -> None:
        pass

    def setoutputsize(self, size: object, column: object = None) -> None:
        pass

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Row:
        self._check_open()
        return next(self._rows)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _check_open(self) -> None:
        if self._closed:
            raise InterfaceError("the cursor is closed")
