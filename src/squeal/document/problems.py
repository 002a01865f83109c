"""The kinds of problem that a page can have. A cause is worded for people, and programs go by its kind."""

from __future__ import annotations

from enum import StrEnum
from typing import Protocol


class Kind(StrEnum):
    NOT_LOADED = "not loaded"  # some of its content has yet to arrive
    NO_LIST = "no list"  # nothing on it looks like a list
    EMPTY = "empty"  # the list or the field that was asked for has nothing in it
    MINOR = "minor"  # its rows were read, but a detail is missing or there may be more
    OTHER = "other"


class Warn(Protocol):
    """A function that takes the reason why a part of a page is empty or cut short."""

    def __call__(self, cause: str, kind: Kind = Kind.OTHER, /) -> None: ...
