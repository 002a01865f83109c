"""The one place where the parts are put together, and the statements that run on them."""

from __future__ import annotations

import weakref
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Self

from squeal.apps import RELATIONS
from squeal.connection.cursor import Cursor
from squeal.connection.session import Session
from squeal.engine.engine import Engine
from squeal.helpers.outside import OutsideHelpers
from squeal.language.completion import Suggestion, suggestions
from squeal.language.files import read_program
from squeal.language.interpreter import Quit
from squeal.language.listener import Listener
from squeal.language.parameters import Parameters
from squeal.language.syntax import Source
from squeal.net.transport import OpenTransport, open_http
from squeal.pages.pages import Pages
from squeal.permissions import Permission, require
from squeal.plugins import find_plugins
from squeal.settings import Settings
from squeal.store.database import Store
from squeal.store.hiding import hide_signed_in_pages
from squeal.store.rereading import read_again


class BaseConnection:
    _engine_type = Engine

    def __init__(self, settings: Settings, open_transport: OpenTransport = open_http) -> None:
        self._store = Store(settings.store_path)
        read_again(self._store)
        if Permission.LOGINS in settings.denied:
            hide_signed_in_pages(self._store)
        self._pages = Pages(self._store, settings, open_transport)
        installed = find_plugins()
        outside = OutsideHelpers(self._store, self._pages, installed.helpers)
        self._engine = self._engine_type(self._store, self._pages, outside, [*installed.relations, *RELATIONS])
        self._session = Session(self._engine, settings)
        self._perform, self._in_use = self._session.perform, self._session.in_use
        self._close = weakref.finalize(self, _close, self._pages, self._store)

    @property
    def settings(self) -> Settings:
        return self._session.settings

    @property
    def in_transaction(self) -> bool:
        with self._in_use():
            return self._store.db.in_transaction

    def cursor(self) -> Cursor:
        with self._in_use():
            return Cursor(self, self._session)

    def execute(self, sql: str, parameters: Parameters | None = None) -> Cursor:
        return self.cursor().execute(sql, parameters)

    def executemany(self, sql: str, parameter_sets: Iterable[Parameters]) -> Cursor:
        return self.cursor().executemany(sql, parameter_sets)

    def run(self, program: str | Path, listener: Listener, parameters: Parameters = ()) -> bool:
        """Run statements, given as text or as a file, and report as they go. Return False after a QUIT."""
        if isinstance(program, Path):
            require([Permission.FILES], self.settings.denied, "the program is in a file")
        source = read_program(program) if isinstance(program, Path) else Source(program)
        with suppress(Quit):
            self._session.run(source, parameters, listener)
            return True
        return False

    def complete(self, text: str, cursor: int) -> list[Suggestion]:
        """Suggest names that could continue the word before `cursor`."""
        with self._in_use():
            return suggestions(self._engine, self._session.defined, text, cursor)

    def cancel(self) -> None:
        """Make the running statement raise `Cancelled`. Call it from another thread."""
        self._session.cancel()

    def stop_fetching(self) -> None:
        """Make the running call give a partial answer from the pages that it has. Call it from another thread."""
        self._session.stop_fetching()

    def sibling(self) -> Self:
        """Open another connection, with this one's variables, functions and procedures, and its pace at helpers."""
        other = type(self)(self._session.defined.settings)
        other._session.defined, other._engine.outside.throttles = self._session.defined, self._engine.outside.throttles
        return other

    @contextmanager
    def using(self, **settings: Any) -> Iterator[None]:
        """Change some settings for the length of a block. They must not be those of the network or the store."""
        outer, self._session.overrides = self._session.overrides, settings
        try:
            yield
        finally:
            self._session.overrides = outer

    def temporary_names(self) -> set[str]:
        """Return the names that may lead to this connection's temporary tables: theirs, and the user's definitions."""
        with self._in_use():
            tables, defined = self._engine.catalog.temporary_tables(), self._session.defined
            return {*map(str.lower, tables), *defined.procedures, *(defined.functions if tables else ())}

    def commit(self) -> None:
        self._end_transaction("COMMIT")

    def rollback(self) -> None:
        self._end_transaction("ROLLBACK")

    def close(self) -> None:
        with self._session.lock:
            self._session.is_closed = True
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


def _close(pages: Pages, store: Store) -> None:
    try:
        pages.close()
    finally:
        store.close()
