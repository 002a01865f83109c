"""Squeal: the Web as a database.

import squeal

with squeal.connect() as web:
    web.execute("SELECT title FROM page WHERE url = ?", ["example.org"]).fetchall()
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from squeal.dbapi import (
    BINARY,
    DATETIME,
    NUMBER,
    ROWID,
    STRING,
    Binary,
    Date,
    DateFromTicks,
    Time,
    TimeFromTicks,
    Timestamp,
    TimestampFromTicks,
)
from squeal.errors import (
    Cancelled,
    DatabaseError,
    DataError,
    Error,
    IntegrityError,
    InterfaceError,
    InternalError,
    NotSupportedError,
    OperationalError,
    PartialAnswer,
    ProgrammingError,
    Warning,
)
from squeal.version import __version__

if TYPE_CHECKING:
    from squeal.connection import Connection, connect
    from squeal.connection.cursor import Cursor
    from squeal.language.listener import Listener

apilevel = "2.0"
threadsafety = 2
paramstyle = "qmark"

# Loaded on first use, so that parsing workers and `squeal --help` start quickly.
_LAZY = {
    "connect": "connection",
    "Connection": "connection",
    "Cursor": "connection.cursor",
    "Listener": "language.listener",
}

__all__ = [
    "BINARY",
    "DATETIME",
    "NUMBER",
    "ROWID",
    "STRING",
    "Binary",
    "Cancelled",
    "Connection",
    "Cursor",
    "DataError",
    "DatabaseError",
    "Date",
    "DateFromTicks",
    "Error",
    "IntegrityError",
    "InterfaceError",
    "InternalError",
    "Listener",
    "NotSupportedError",
    "OperationalError",
    "PartialAnswer",
    "ProgrammingError",
    "Time",
    "TimeFromTicks",
    "Timestamp",
    "TimestampFromTicks",
    "Warning",
    "__version__",
    "apilevel",
    "connect",
    "paramstyle",
    "threadsafety",
]


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'squeal' has no attribute {name!r}")
    return getattr(import_module(f"squeal.{_LAZY[name]}"), name)
