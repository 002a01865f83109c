"""Everything that Squeal raises on purpose, arranged as PEP 249 asks.

A bad site is never an exception: it is a `page` row with a verdict.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any


@dataclass(frozen=True)
class Place:
    """A character in the text of a statement or program."""

    text: str
    offset: int
    file: str | None = None

    @property
    def line(self) -> int:
        return self.text.count("\n", 0, self.offset) + 1

    @property
    def column(self) -> int:
        return self.offset - self.text.rfind("\n", 0, self.offset)

    def __str__(self) -> str:
        line = self.text.split("\n")[self.line - 1].replace("\t", " ").rstrip()
        start = max(0, self.column - 60)
        where = f"line {self.line}, column {self.column}"
        if self.file:
            where = f"{self.file}, {where}"
        return f"{where}:\n  {line[start : start + 100]}\n  {' ' * (self.column - 1 - start)}^"


class Warning(Exception):
    """PEP 249 requires this class. Squeal reports through `Cursor.notices` instead."""


class Error(Exception):
    """The base of all errors. The message names the cause for the user, and `place` points into the program."""

    def __init__(self, message: str, place: Place | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.place = place

    def __str__(self) -> str:
        return f"{self.message}\n{self.place}" if self.place else self.message


class InterfaceError(Error):
    """A connection or cursor was used after it was closed."""


class DatabaseError(Error):
    pass


class DataError(DatabaseError):
    """A file or value that the user supplied cannot be read."""


class OperationalError(DatabaseError):
    """The store cannot be used: it is locked, full, damaged, too new, or not a store."""


class Cancelled(OperationalError):
    """`Connection.cancel` stopped the statement. What was fetched is kept."""

    def __init__(self) -> None:
        super().__init__("the statement was cancelled")


class IntegrityError(DatabaseError):
    """A write broke a constraint of a user's table."""


class InternalError(DatabaseError):
    pass


class NotSupportedError(DatabaseError):
    """The request is understood, but this installation cannot serve it."""


class Mistake(Enum):
    """The kinds of mistake in a statement for which a front end may have advice of its own."""

    SYNTAX = "syntax"
    UNKNOWN_TABLE = "table"
    UNKNOWN_COLUMN = "column"
    UNKNOWN_FUNCTION = "function"


class ProgrammingError(DatabaseError):
    """A statement or a setting is wrong."""

    def __init__(self, message: str, place: Place | None = None, *, mistake: Mistake | None = None) -> None:
        super().__init__(message, place)
        self.mistake = mistake


class PartialAnswer(DatabaseError):
    """Some pages or helpers were not consulted, so rows may be missing or wrongly present.

    What was fetched is kept, so running the statement again goes on from there.
    """

    def __init__(
        self, reasons: Sequence[str], columns: Sequence[str] = (), rows: Sequence[tuple[Any, ...]] = ()
    ) -> None:
        super().__init__("partial answer: " + "; ".join(reasons))
        self.reasons = list(reasons)
        self.columns = list(columns)
        self.rows = list(rows)


def did_you_mean(name: str, known: Iterable[str], cutoff: float = 0.6) -> str:
    """Return a suffix for an error message that names the nearest of `known`, or "" if none is near."""
    import difflib

    by_lowercase = {candidate.lower(): candidate for candidate in known}
    near = difflib.get_close_matches(name.lower(), by_lowercase, n=1, cutoff=cutoff)
    return f" (did you mean {by_lowercase[near[0]]}?)" if near else ""


def one_of(what: str, name: str, known: Collection[str]) -> str:
    """Return `name` if it is known, and otherwise raise an error that lists the choices."""
    if name not in known:
        raise ProgrammingError(f"no such {what}: {name}{did_you_mean(str(name), known)}; there are {', '.join(known)}")
    return name


def missing_extra(purpose: str, extra: str) -> NotSupportedError:
    return NotSupportedError(
        f"{purpose} needs the {extra} extra: in Squeal's source folder, run pip install '.[{extra}]'"
    )
