"""The arguments of the connection's methods, checked and in one form."""

from __future__ import annotations

import os
from collections.abc import Iterable
from numbers import Integral
from pathlib import Path

from squeal.errors import ProgrammingError

PathLike = str | os.PathLike[str]


def listed(values: str | Iterable[str]) -> tuple[str, ...]:
    return (values,) if isinstance(values, str) else tuple(values)


def as_paths(given: PathLike | Iterable[PathLike]) -> list[Path]:
    return [Path(path) for path in ([given] if isinstance(given, str | os.PathLike) else given)]


def check_at_least(minimum: int, **values: int | None) -> None:
    """None stands for the default."""
    for name, value in values.items():
        if value is not None and (not isinstance(value, Integral) or value < minimum):
            raise ProgrammingError(f"{name} must be a whole number of {minimum} or more")
