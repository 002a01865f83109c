"""Match the values that a caller passes to the parameters in a program, and check that SQLite can hold them."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from datetime import date, datetime, time
from numbers import Integral, Real
from typing import Any

from squeal.errors import Place, ProgrammingError
from squeal.language.syntax import Source
from squeal.planner.tokens import Token, parameter_numbers

Parameters = Sequence[Any] | Mapping[str, Any]


def values_by_offset(source: Source, tokens: Sequence[Token], given: Parameters) -> dict[int, object]:
    """Return the value of each parameter, by its offset in the text. `?` are counted through the whole text."""
    if isinstance(given, str | bytes):
        raise ProgrammingError("parameters come in a tuple, list or dict; for one value, write (value,)")
    numbers = parameter_numbers(tokens)
    if isinstance(given, Mapping):
        for token in numbers:
            if token.text[1:] not in given:
                raise ProgrammingError(f"no value was given for {token.text}", source.place(token.start))
        return {token.start: _as_sql(given[token.text[1:]]) for token in numbers}
    needed = max(numbers.values(), default=0)
    if len(given) != needed or 0 in numbers.values():
        raise ProgrammingError(f"the number of parameters is {needed}, but {len(given)} values were given")
    return {token.start: _as_sql(given[number - 1]) for token, number in numbers.items()}


def _as_sql(value: object) -> object:
    if isinstance(value, str):
        return checked_text(value)
    if value is None or isinstance(value, bytes | bytearray | memoryview):
        return value
    if isinstance(value, Integral):
        if not -(2**63) <= int(value) < 2**63:
            raise ProgrammingError(f"{value} does not fit in 64 bits")
        return int(value)
    if isinstance(value, Real):
        return None if math.isnan(value) else float(value)
    if isinstance(value, datetime):
        return value.isoformat(" ")
    if isinstance(value, date | time):
        return value.isoformat()
    raise ProgrammingError(f"a parameter cannot be of type {type(value).__name__}")


def checked_text(text: str) -> str:
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise ProgrammingError(
            "this is not valid Unicode text", Place(text.encode(errors="replace").decode(), error.start)
        ) from None
    return text
