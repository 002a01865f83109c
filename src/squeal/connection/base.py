"""The one place where the parts are put together, and the statements that run on them."""

from __future__ import annotations

import threading
import weakref
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

from squeal.apps import RELATIONS
from squeal.connection.cursor import Cursor
from squeal.engine.engine import Engine
from squeal.errors import InterfaceError
from squeal.helpers.outside import Outside
from squeal.language.completion import Suggestion, suggestions
from squeal.language.files import read_program
from squeal.language.interpreter import Quit
from squeal.language.listener import Listener
from squeal.language.parameters import Parameters
from squeal.language.session import Session
from squeal.language.syntax import Source
from squeal.pages.pages import Pages
from squeal.plugins import find_plugins
from squeal.relations.relation import Context
from squeal.settings import Settings
from squeal.store.database import Store, now


class BaseConnection:
    _engine_type = Engine

    def __init__(self, settings: Settings) -> None:
        self._store = Store(settings.store_path)
        self._pages = Pages(self._store, settings)
        installed = find_plugins()
        outside = Outside(self._store, self._pages, installed.helpers)
        self._engine = self._engine_type(self._store, self._pages, outside, [*installed.relations, *RELATIONS])
        self._session = Session(self._engine, settings)
        self._lock = threading.RLock()
        self._close = weakref.finalize(self, _close, self._pages, self._store)

    @property
    def settings(self) -> Settings:
        return self._session.defined.settings

    @property
    def in_transaction(self) -> bool:
        with self._in_use():
            return self._store.db.in_transaction

    def cursor(self) -> Cursor:
        with self._in_use():
            return Cursor(self)

    def execute(self, sql: str, parameters: Parameters | None = None) -> Cursor:
        return self.cursor().execute(sql, parameters)

    def executemany(self, sql: str, parameter_sets: Iterable[Parameters]) -> Cursor:
        return self.cursor().executemany(sql, parameter_sets)

    def run(self, program: str | Path, listener: Listener, parameters: Parameters = ()) -> bool:
        """Run statements, given as text or as a file, and report as they go. False if one of them was QUIT."""
        source = read_program(program) if isinstance(program, Path) else Source(program)
        with self._in_use(), suppress(Quit):
            self._session.run(source, parameters, listener)
            return True
        return False

    def _run_many(self, sql: str, parameter_sets: Iterable[Parameters], listener: Listener) -> None:
        with self._in_use(), suppress(Quit):
            self._session.run_many(Source(sql), parameter_sets, listener)

    def complete(self, text: str, cursor: int) -> list[Suggestion]:
        """Names that could continue the word before `cursor`."""
        with self._in_use():
            return suggestions(self._engine, self._session.defined, text, cursor)

    def cancel(self) -> None:
        """From another thread: make the running statement raise `Cancelled`."""
        if job := self._session.job:
            job.cancellation.set()

    def commit(self) -> None:
        self._end_transaction("COMMIT")

    def rollback(self) -> None:
        self._end_transaction("ROLLBACK")

    def close(self) -> None:
        with self._lock:
            self._close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, *exception: object) -> None:
        if kind is None and self._close.alive:
            self.commit()
        self.close()

    def _end_transaction(self, how: str) -> None:
        with self._in_use():
            if self._store.db.in_transaction:
                self._store.rows(how)

    @contextmanager
    def _working(self, listener: Listener | None = None) -> Iterator[Context]:
        """For an application: one job, which `cancel` can stop and `listener` hears about."""
        with self._in_use(), self._session.new_job(listener or Listener(), now()) as job:
            yield self._engine.context(job)

    @contextmanager
    def _in_use(self) -> Iterator[None]:
        with self._lock:
            if not self._close.alive:
                raise InterfaceError("the connection is closed")
            with self._store.translating_errors():
                yield


def _close(pages: Pages, store: Store) -> None:
    try:
        pages.close()
    finally:
        store.close()
