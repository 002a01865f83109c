"""Infer a column's type. It is numeric only if every value is a number that SQLite can hold as written."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from squeal.document.sheets.grid import SAMPLE_ROWS
from squeal.wording import excerpt

Cell = int | float | str | None


@dataclass(frozen=True)
class _Notation:
    point: str
    separators: str = ""

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        """Leading zeros, a plus sign and a bare exponent (12e3) mark codes, so they do not match."""
        grouped = rf"|[1-9]\d{{0,2}}([{self.separators}])\d{{3}}(?:\1\d{{3}})*" if self.separators else ""
        fraction = rf"[{self.point}]\d+(?:[eE][+-]?\d{{1,3}})?"
        return re.compile(
            rf"[-−]?(?:(?:0|[1-9]\d{{0,30}}{grouped})(?:{fraction}|[eE][+-]\d{{1,3}})?|{fraction})", re.ASCII
        )

    def read(self, values: Collection[str]) -> list[str] | None:
        """Return `values` as Python writes numbers, or None unless all are in this notation."""
        if not all(map(self.pattern.fullmatch, values)):
            return None
        changes = str.maketrans({self.point: ".", "−": "-"} | dict.fromkeys(self.separators))
        return "\n".join(values).translate(changes).split("\n")


_SPACES = " \u00a0\u202f'’"
_INTEGER = re.compile(r"0|-?[1-9]\d{0,30}", re.ASCII)
_PLAIN = _Notation(".")
_WITH_POINT = _Notation(".", "," + _SPACES)
_WITH_COMMA = _Notation(",", "." + _SPACES)
# Groups of three digits may be a phone number or an address such as 192.168.100.200.
_CODE = re.compile(r"\d{1,3}(?:[. ]\d{3}){3,}|\d{3} \d{3} \d{3}")


def type_column(name: str, cells: Sequence[str], point_is_decimal: bool, notices: list[str]) -> tuple[str, list[Cell]]:
    """Return the SQL type of a column and its values, with None for each empty cell."""
    values = list(filter(None, cells))
    written = _as_numbers(name, values, point_is_decimal, notices) if values else None
    if written and (typed := _parse_exactly(written)):
        sql_type, numbers = typed
        following = iter(numbers)
        return sql_type, [next(following) if cell else None for cell in cells]
    if written:
        notices.append(f"column {name} stays text: as numbers, some values would lose digits")
    return "TEXT", [cell or None for cell in cells]


def _as_numbers(name: str, values: list[str], point_is_decimal: bool, notices: list[str]) -> list[str] | None:
    if all(map(_INTEGER.fullmatch, values)):
        return values
    plain = _PLAIN.read(values)
    with_point, with_comma = plain or _WITH_POINT.read(values), _WITH_COMMA.read(values)
    if with_point and with_comma and with_point != with_comma:
        example = excerpt(next(value for value in values if "." in value or "," in value))
        if not (plain and point_is_decimal):
            notices.append(f"column {name} stays text: {example} may have decimals or a thousands separator")
            return None
        notices.append(f"column {name}: the point in {example} was read as a decimal point")
    if plain:
        return plain
    written = with_point or with_comma
    if not written:
        _explain_odd_value(name, values, notices)
        return None
    if all(map(_CODE.fullmatch, values)):
        return None
    before, after = next(pair for pair in zip(values, written, strict=True) if pair[0] != pair[1])
    notices.append(f"column {name} was read as numbers: {excerpt(before)} is {after}")
    return written


def _explain_odd_value(name: str, values: list[str], notices: list[str]) -> None:
    """Add a notice on why a column that looks numeric is text, since text sorts 10 before 9."""
    sample = values[:SAMPLE_ROWS]
    if 2 * sum(map(bool, map(_PLAIN.pattern.fullmatch, sample))) > len(sample):
        odd = next(value for value in values if not _PLAIN.pattern.fullmatch(value))
        notices.append(f"column {name} stays text because of {excerpt(odd)}")


def _parse_exactly(written: list[str]) -> tuple[str, Sequence[int | float]] | None:
    try:
        integers = list(map(int, written))
    except ValueError:
        return ("REAL", list(map(float, written))) if all(map(_fits_a_float, written)) else None
    return ("INTEGER", integers) if min(integers) >= -(2**63) and max(integers) < 2**63 else None


def _fits_a_float(written: str) -> bool:
    if len(written) <= 15 and "e" not in written.lower():
        return True
    # Programs print a float either in its shortest form or to 17 digits.
    number = float(written)
    return Decimal(written) in (Decimal(repr(number)), Decimal(f"{number:.17g}"))
