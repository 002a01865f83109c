"""Open a store, and run transactions on it.

A connection has one SQLite handle, used by one thread at a time. Other processes share the file through WAL:
readers never wait, and writers take turns in short transactions.
"""

from __future__ import annotations

import json
import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

import apsw

from squeal.errors import OperationalError
from squeal.store import schema
from squeal.temporary import temporary_folder

# Seconds to wait for another process's write. No tuning of either is on record.
BUSY_TIMEOUT = 120.0
SHORT_BUSY_TIMEOUT = 0.25  # for a write that can be done without

Row = tuple[Any, ...]

_CAUSES: dict[type[apsw.Error], str] = {
    apsw.BusyError: "is locked by another program that is writing to it",
    apsw.FullError: "cannot grow because the disk is full; what was stored before is intact",
    apsw.IOError: "cannot be read or written (is the disk full?); what was stored before is intact",
    apsw.ReadOnlyError: "is read-only",
    apsw.CantOpenError: "cannot be opened",
    apsw.NotADBError: "is not a Squeal store",
    apsw.CorruptError: "is damaged",
}


class StoreLocked(OperationalError):
    """Another process held the write lock for longer than the caller would wait."""


class Store:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.is_filtered = False  # see store/hiding.py
        self._busy_timeout = BUSY_TIMEOUT
        self._waiting_since = 0.0
        self.while_waiting: Callable[[], object] = lambda: None  # may raise, to stop waiting for the lock
        self.on_status: Callable[[str], None] = lambda _: None  # hears when a long wait begins and ends
        self._is_waiting_long = False
        with self.translating_errors():
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise OperationalError(f"cannot make the folder of the store {path}: {error.strerror}") from None
            self.is_read_only = path.is_file() and not all(os.access(one, os.W_OK) for one in (path, path.parent))
            self._cleanup = ExitStack()
            self.db = _open(path, self.is_read_only)
            try:
                self._prepare()
            except BaseException:
                self.close()
                raise

    def close(self) -> None:
        self.db.close()
        self._cleanup.close()

    def require_writable(self) -> None:
        if self.is_read_only:
            raise OperationalError(f"{self.path} or its folder is read-only, so it can only be read, and offline")

    def rows(self, sql: str, parameters: Sequence[Any] | Mapping[str, Any] = ()) -> list[Row]:
        return self.db.execute(sql, parameters).fetchall()

    def rows_that_may_write(self, sql: str, parameters: Sequence[Any] | Mapping[str, Any]) -> list[Row]:
        """Run a query that gives out ids. It takes the lock only if it needs a new one and another process wrote."""
        try:
            return self.rows(sql, parameters)
        except apsw.BusyError:
            with self.writing():
                return self.rows(sql, parameters)

    def value(self, sql: str, parameters: Sequence[Any] = ()) -> Any:
        """Return the first column of the first row, or None."""
        rows = self.rows(sql, parameters)
        return rows[0][0] if rows else None

    def size(self) -> int:
        """Return the bytes of the file, with what is still in its log."""
        return int(self.value("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"))

    @contextmanager
    def writing(self, busy_timeout: float = BUSY_TIMEOUT) -> Iterator[None]:
        """Run a transaction. It takes the write lock first, so that what is read inside stays true."""
        with self.translating_errors():
            if self.db.in_transaction:
                with self.db:
                    yield
                return
            if self.db.txn_state() == apsw.SQLITE_TXN_WRITE:  # COMMIT would fail, and ROLLBACK end the statement
                raise OperationalError("a function cannot write while its statement does")
            self._busy_timeout = busy_timeout
            try:
                self.db.execute("BEGIN IMMEDIATE")
            finally:
                self._busy_timeout = BUSY_TIMEOUT
                self._show_waiting(False)
            try:
                yield
                self.db.execute("COMMIT")
            finally:
                if self.db.in_transaction:
                    self.db.execute("ROLLBACK")

    @contextmanager
    def translating_errors(self) -> Iterator[None]:
        """Turn SQLite's complaints about the file into errors that name it."""
        try:
            yield
        except tuple(_CAUSES) as error:
            kind = StoreLocked if isinstance(error, apsw.BusyError) else OperationalError
            raise kind(f"{self.path} {_CAUSES[type(error)]}") from error

    def _prepare(self) -> None:
        self.db.set_busy_handler(self._keep_waiting)
        if self._format() < len(schema.MIGRATIONS):
            if self.is_read_only:
                self._use_migrated_copy()
            else:
                self._migrate()
        # With WAL, NORMAL cannot corrupt the file; a power cut costs the last commits at most.
        self.rows("PRAGMA synchronous = NORMAL; PRAGMA cache_size = -262144")
        self.rows("PRAGMA wal_autocheckpoint = 8000; PRAGMA journal_size_limit = 67108864")

    def _migrate(self) -> None:
        self.rows("PRAGMA auto_vacuum = INCREMENTAL")  # pruning then needs no VACUUM, which renumbers rows
        self._use_wal()
        self.db.create_scalar_function("squeal_without_passwords", schema.without_passwords, 2)
        self.rows("PRAGMA secure_delete = ON")  # or the passwords would stay in the file's free space
        with self.writing():
            for migration in schema.MIGRATIONS[self._format() :]:  # another process may have got there first
                self.rows(migration)
            self.db.pragma("application_id", schema.APPLICATION_ID)
            self.db.pragma("user_version", len(schema.MIGRATIONS))
        self.rows("PRAGMA secure_delete = OFF")

    def _use_migrated_copy(self) -> None:
        copy = self._cleanup.enter_context(temporary_folder()) / self.path.name
        with closing(apsw.Connection(str(copy))) as target, target.backup("main", self.db, "main") as backup:
            backup.step()
        Store(copy).close()
        self.db.close()
        self.db = _open(copy, read_only=True)

    def _format(self) -> int:
        ((application, version, has_tables),) = self.rows(
            "SELECT *, EXISTS (SELECT 1 FROM sqlite_schema) FROM pragma_application_id, pragma_user_version"
        )
        if application != schema.APPLICATION_ID and (application or version or has_tables):
            raise OperationalError(f"{self.path} is an SQLite database, but not a Squeal store; it is untouched")
        if version > len(schema.MIGRATIONS):
            raise OperationalError(
                f"{self.path} is in format {version}, from a newer release; this one reads up to "
                f"{len(schema.MIGRATIONS)}. Upgrade Squeal to open it. The file is untouched"
            )
        return int(version)

    def _use_wal(self) -> None:
        # SQLite does not call the busy handler for this, and two new processes may race to it.
        attempt = 0
        while True:
            try:
                self.rows("PRAGMA journal_mode = WAL")
                return
            except apsw.BusyError:
                if not self._keep_waiting(attempt):
                    raise
                attempt += 1

    def _keep_waiting(self, attempt: int) -> bool:
        """Sleep a moment, unless the wait is over. Sleeping here, not inside SQLite, lets Ctrl-C through."""
        if attempt == 0:
            self._waiting_since = time.monotonic()
        waited = time.monotonic() - self._waiting_since
        if waited >= self._busy_timeout:
            return False
        if waited >= SHORT_BUSY_TIMEOUT:  # not sooner, or a cancelled job would lose its last pages to a brief write
            self._show_waiting(True)
            self.while_waiting()
        time.sleep(0.002)
        return True

    def _show_waiting(self, is_waiting: bool) -> None:
        if is_waiting != self._is_waiting_long:
            self._is_waiting_long = is_waiting
            self.on_status("waiting for another program that is writing to the store" if is_waiting else "")


def _open(path: Path, read_only: bool) -> apsw.Connection:
    if not read_only:
        return apsw.Connection(str(path), statementcachesize=256)
    # A reader needs the log's index, and cannot make one here. With no log, nobody is writing and it needs none.
    mode = "mode=ro" if Path(f"{path}-wal").exists() else "immutable=1"
    flags = apsw.SQLITE_OPEN_READONLY | apsw.SQLITE_OPEN_URI
    return apsw.Connection(f"{path.absolute().as_uri()}?{mode}", flags, statementcachesize=256)


def as_json(values: Iterable[object]) -> str:
    """Return the values as one SQL parameter, which `json_each` turns into rows."""
    return json.dumps(list(values), ensure_ascii=False)


def now() -> int:
    """Return the present in the store's unit of time, microseconds since 1970."""
    return time.time_ns() // 1000
