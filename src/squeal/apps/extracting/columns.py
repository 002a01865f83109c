"""Decide the type of a column of texts from a page. It is numeric only if that loses nothing without a notice."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping, Sequence

from squeal.document.dates import find_dates, parse_date
from squeal.document.numbers import DECIMAL_MARKS, Numeral, is_currency, parse_number, read_numeral
from squeal.document.sheets.numbers import type_column
from squeal.document.tables import DASH
from squeal.planner.tokens import quote_text
from squeal.wording import excerpt, snake_case

_UNIT = re.compile(r"[%‰]|°[CF]?|(?:[kcm]?m|mi|ft)[²³]?|[km]?g|lbs?|oz|ha|m?[lL]|[kKMGT]i?B|[kMG]?(?:Wh?|Hz)|m?s|km/h")
_LABEL = re.compile(r"^[\w ]+: ?")
_PER_UNIT = re.compile(r"^/ ?\w+$")
_NO_VALUE = re.compile(r"n[/.]? ?a\.?|n\.d\.|\?+|\.{2,3}|…|:|no data|not available|unknown|tb[adc]", re.IGNORECASE)
# A leading zero, a bare exponent, a telephone number, an IP address, or more digits than a float holds.
_CODE = re.compile(r"0\d.*|\d+[eE]\d+|\+[\d ]{8,}|\d{3} \d{3} \d{3}|\d{1,3}(?:\.\d{3}){3}|(?:\d\D?){16,}")
_NAMES_OF_CODES = frozenset({"version", "release", "phone", "telephone", "fax", "zip", "postcode", "isbn", "sku"})
# The languages that write 1.234,5, by the Unicode CLDR. Spanish is left out, because its countries differ.
_DECIMAL_COMMA = re.compile(r"(?:bg|ca|cs|da|de|el|et|fi|fr|hr|hu|id|it|lt|lv|n[blno]|pl|pt|r[ou]|s[klrv]|tr|uk|vi)\b")

Notice = Callable[[str], None]


def conversions(columns: Mapping[str, Sequence[str]], lang: str | None, notice: Notice) -> dict[str, str]:
    """Return, for each column of numbers, the SQL that converts it, with `{}` in place of the text.

    A column has one decimal mark. Where its values fit both, the other columns decide, and then the page's language.
    """
    numeric = {name: found for name, texts in columns.items() if (found := _numerals(name, texts, notice))}
    fitting = {name: _fitting_marks(numerals.values()) for name, numerals in numeric.items()}
    proven = {marks[0] for marks in fitting.values() if len(marks) == 1}
    usual = min(proven) if len(proven) == 1 else "," if _DECIMAL_COMMA.match((lang or "").lower()) else "."
    result = {}
    for name, numerals in numeric.items():
        if not (marks := fitting[name]):
            notice(f"column {name} stays text: its numbers are not all in one notation")
            continue
        mark = usual if usual in marks else marks[0]
        # 1,234 read as in English is too common to remark on.
        doubtful = next((text for text, one in numerals.items() if "." in one.digits or mark in one.digits), None)
        if doubtful and len(marks) > 1 and len(proven) != 1:
            notice(f"column {name}: {excerpt(doubtful)} was read as {numerals[doubtful].value(mark)}")
        if lost := [text for text in dict.fromkeys(columns[name]) if _NO_VALUE.fullmatch(text)]:
            notice(f"column {name} has null for {', '.join(map(excerpt, lost))}")
        is_plain = mark == "." and all(one.likely_value() is not None for one in numerals.values())
        result[name] = "number({})" if is_plain else f"number({{}}, {quote_text(mark)})"
    return result


def file_conversions(columns: Mapping[str, Sequence[str]], point_is_decimal: bool, notice: Notice) -> dict[str, str]:
    """Return the same for the columns of a data file, so that they get the values which importing it would give."""
    notices: list[str] = []
    result = {}
    for name, texts in columns.items():
        sql_type, values = type_column(name, texts, point_is_decimal, notices)
        if sql_type == "TEXT":
            continue
        # A column has one notation, so any value with a point or a comma shows which.
        marked = ((text, value) for text, value in zip(texts, values, strict=True) if "." in text or "," in text)
        text, value = next(marked, (texts[0], values[0]))
        number = "number({}, '.')" if parse_number(text, ".") == value else "number({}, ',')"
        result[name] = f"CAST({number} AS REAL)" if sql_type == "REAL" else number
    for message in notices:
        notice(message)
    return result


def holds_dates(texts: Sequence[str]) -> bool:
    """Return whether each text is a date and nothing more, so that `parse_date` loses nothing."""

    def is_date(text: str) -> bool:
        return [(found.start, found.end) for found in find_dates(text)] == [(0, len(text))] and bool(parse_date(text))

    return bool(texts) and all(map(is_date, texts))


def _numerals(name: str, texts: Sequence[str], notice: Notice) -> dict[str, Numeral]:
    """Return the numeral of each distinct text, or nothing unless the column holds amounts of one thing."""
    given = [text for text in dict.fromkeys(texts) if not (DASH.fullmatch(text) or _NO_VALUE.fullmatch(text))]
    if _NAMES_OF_CODES.intersection(snake_case(name).split("_")[-1:]) or any(map(_CODE.fullmatch, given)):
        return {}
    if _counts_past_nine(given):
        notice(f"column {name} stays text: it seems to number sections, in which 1.10 is not 1.1")
        return {}
    if all(text.startswith("(") for text in given):  # these are asides, such as years, and not losses
        return {}
    numerals = {text: numeral for text in given if (numeral := read_numeral(text)) and _is_amount(numeral)}
    if odd := [text for text in given if text not in numerals]:
        if len(numerals) > len(odd):
            notice(f"column {name} stays text because of {excerpt(odd[0])}")
        return {}
    if len(units := sorted({numeral.before + numeral.after for numeral in numerals.values()} - {""})) > 1:
        notice(f"column {name} stays text: it has both {units[0]} and {units[1]}")
        return {}
    if units and not is_currency(units[0]) and units[0] not in name + "%":
        notice(f"column {name} was read as numbers, without {excerpt(units[0])}")
    if units == ["%"] and "%" not in name and (bare := _fractions_without_unit(numerals)):
        notice(f"column {name} has percentages, but {excerpt(bare[0])} has no % sign and was read as it stands")
    return numerals


def _counts_past_nine(texts: Collection[str]) -> bool:
    """Return whether the texts have a run such as 3.9, 3.10 beside 3.1, which as numbers would merge."""
    present = set(texts)
    wholes = (text.removesuffix(".10") for text in texts if re.fullmatch(r"\d+\.10", text))
    return any({f"{whole}.1", f"{whole}.9"} <= present for whole in wholes)


def _fractions_without_unit(numerals: Mapping[str, Numeral]) -> list[str]:
    return [text for text, one in numerals.items() if not one.after and 0 < abs(one.likely_value() or 0) < 1]


def _is_amount(numeral: Numeral) -> bool:
    """Return whether it is a well-formed number with no more around it than a label, a currency or a unit."""
    before, after = _LABEL.sub("", numeral.before), _PER_UNIT.sub("", numeral.after)
    is_bare = (not before or is_currency(before)) and (not after or is_currency(after) or _UNIT.fullmatch(after))
    return bool(is_bare) and any(numeral.value(mark) is not None for mark in DECIMAL_MARKS)


def _fitting_marks(numerals: Collection[Numeral]) -> list[str]:
    return [mark for mark in DECIMAL_MARKS if all(numeral.value(mark) is not None for numeral in numerals)]
