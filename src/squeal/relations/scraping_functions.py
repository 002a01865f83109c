"""The SQL functions that take values out of a piece of HTML, and numbers and dates out of text."""

from __future__ import annotations

import json
from collections.abc import Iterable
from typing import TYPE_CHECKING

from squeal.document.numbers import DECIMAL_MARKS, parse_number
from squeal.errors import ProgrammingError

if TYPE_CHECKING:
    from squeal.document.fragments import Fragment


def css(html: str, selector: str, attribute: str | None = None) -> str | None:
    return next(_parsed(html).css(selector, attribute), None)


def css_all(html: str, selector: str, attribute: str | None = None) -> str:
    return _as_array(value for value in _parsed(html).css(selector, attribute) if value is not None)


def xpath(html: str, expression: str) -> str | int | float | None:
    return _parsed(html).xpath(expression)


def xpath_all(html: str, expression: str) -> str:
    return _as_array(_parsed(html).xpath_all(expression))


def number(value: str | bytes | float | None, decimal_mark: str | None = None) -> int | float | None:
    if decimal_mark not in (None, *DECIMAL_MARKS):
        raise ProgrammingError(f"the decimal mark of number() must be '.' or ',', not {decimal_mark!r}")
    if isinstance(value, bytes):
        value = value.decode(errors="replace")
    return parse_number(value, decimal_mark) if isinstance(value, str) else value


def parse_date(text: str, order: str | None = None) -> str | None:
    from squeal.document import dates

    if order not in (None, *dates.ORDERS):
        raise ProgrammingError(f"the order of parse_date() must be 'dmy', 'mdy' or 'ymd', not {order!r}")
    return dates.parse_date(text, order)


def _as_array(values: Iterable[str]) -> str:
    return json.dumps(list(values), ensure_ascii=False, separators=(",", ":"))


def _parsed(html: str) -> Fragment:
    from squeal.document.fragments import parse_fragment

    return parse_fragment(html)
