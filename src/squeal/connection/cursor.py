"""The PEP 249 cursor."""

from __future__ import annotations

import logging
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, Self

from squeal.connection.session import Session
from squeal.engine.engine import Result
from squeal.errors import InterfaceError, PartialAnswer
from squeal.language.listener import GatheringListener
from squeal.language.parameters import Parameters
from squeal.language.syntax import Source
from squeal.pages.job import Tally, refuse_partial
from squeal.store.database import Row

_log = logging.getLogger("squeal")


class _Collector(GatheringListener):
    def __init__(self) -> None:
        super().__init__()
        self.results: deque[tuple[list[str], list[Row]]] = deque()
        self.changes = -1
        self.last_rowid: int | None = None

    def result(self, result: Result) -> None:
        rows = list(result.rows)
        if result.columns:
            self.results.append((result.columns, rows))
        if result.changes >= 0:
            self.changes = max(self.changes, 0) + result.changes
            self.last_rowid = result.last_rowid


class Cursor:
    """A cursor holds its whole answer, so any number of them can be open."""

    arraysize = 1

    def __init__(self, connection: Any, session: Session) -> None:
        self.connection = connection  # only for the user, as PEP 249 suggests
        self._session = session
        self.description: list[tuple[str, None, None, None, None, None, None]] | None = None
        self._last = _Collector()
        self._rows: Iterator[Row] = iter(())
        self._closed = False

    @property
    def rowcount(self) -> int:
        """The number of rows inserted, updated or deleted, or -1 after any other statement."""
        return self._last.changes

    @property
    def lastrowid(self) -> int | None:
        return self._last.last_rowid

    @property
    def notices(self) -> list[str]:
        return self._last.notices

    @property
    def partial(self) -> list[str]:
        """The reasons why the last answer was partial. A complete answer has none."""
        return self._last.partial_reasons

    @property
    def tally(self) -> Tally:
        """The numbers of pages that were fetched, were reused and failed."""
        return self._last.tally

    def execute(self, sql: str, parameters: Parameters | None = None) -> Self:
        return self.executemany(sql, [() if parameters is None else parameters])

    def executemany(self, sql: str, parameter_sets: Iterable[Parameters]) -> Self:
        self._check_open()
        self._last, self._rows, self.description = _Collector(), iter(()), None
        self._session.run_many(Source(sql), parameter_sets, self._last)
        for notice in self.notices:
            _log.warning("%s", notice)
        columns, rows = self._last.results[0] if self._last.results else ([], [])
        self.nextset()
        refuse_partial(self._session.settings, self.partial, columns, rows)
        if self.partial:
            _log.warning("%s", PartialAnswer(self.partial))
        return self

    def nextset(self) -> bool | None:
        """Move to the next result of a procedure or of several statements."""
        self._check_open()
        if not self._last.results:
            return None
        columns, rows = self._last.results.popleft()
        # The type code is None, as in sqlite3: each value of a column may have a type of its own.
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
