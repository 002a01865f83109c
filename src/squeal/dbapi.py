"""The type objects and constructors of PEP 249, under the names that it prescribes."""

from __future__ import annotations

from datetime import date, datetime, time


class TypeObject:
    """A kind of column. It equals the names of the declared types of that kind, as `DESCRIBE` gives them."""

    def __init__(self, *declared_types: str) -> None:
        self._declared_types = declared_types

    def __eq__(self, other: object) -> bool:
        return other.upper() in self._declared_types if isinstance(other, str) else other is self

    __hash__ = object.__hash__

    def __repr__(self) -> str:
        return f"TypeObject({', '.join(map(repr, self._declared_types))})"


STRING = TypeObject("TEXT", "URL")
BINARY = TypeObject("BLOB")
NUMBER = TypeObject("INTEGER", "INT", "REAL", "NUMERIC")
DATETIME = TypeObject("DATE", "TIME", "DATETIME", "TIMESTAMP")
ROWID = TypeObject("ROWID")

Date = date
Time = time
Timestamp = datetime
Binary = bytes


def DateFromTicks(ticks: float) -> date:
    """Return the local date at a number of seconds since the epoch."""
    return TimestampFromTicks(ticks).date()


def TimeFromTicks(ticks: float) -> time:
    """Return the local time of day at a number of seconds since the epoch."""
    return TimestampFromTicks(ticks).time()


def TimestampFromTicks(ticks: float) -> datetime:
    """Return the local date and time at a number of seconds since the epoch, to the whole second."""
    return datetime.fromtimestamp(ticks // 1)
