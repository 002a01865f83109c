"""Write result rows in each output format. All but `table` are streamed."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import TextIO

from squeal.errors import ProgrammingError
from squeal.formats.escaping import Value, csv_cell, markdown_cell, plain, printable, tsv_cell, without_formula
from squeal.wording import distinct

FORMATS = ("table", "csv", "tsv", "json", "jsonl", "markdown")

Rows = Iterable[Sequence[Value]]


def write_rows(
    columns: Sequence[str], rows: Rows, format: str, out: TextIO, *, width: int | None = None, exact: bool = False
) -> None:
    """Write `rows` to `out`. `width` is the room that a `table` has, in terminal cells.

    With `exact`, CSV and TSV leave text as it is, even if a spreadsheet would run it as a formula.
    """
    lines = _lines(columns, rows, format, width, exact)
    if out.isatty():
        lines = map(printable, lines)
    out.writelines(line + "\n" for line in lines)


def _lines(columns: Sequence[str], rows: Rows, format: str, width: int | None, exact: bool) -> Iterator[str]:
    match format:
        case "table":
            from squeal.formats.display import table_lines

            return table_lines(columns, list(rows), width)
        case "csv":
            return _delimited(columns, rows, ",", csv_cell, exact)
        case "tsv":
            return _delimited(columns, rows, "\t", tsv_cell, exact)
        case "json":
            return _json_array(_json_objects(columns, rows))
        case "jsonl":
            return _json_objects(columns, rows)
        case "markdown":
            return _markdown(columns, rows)
    raise ProgrammingError(f"no such format: {format} (choose from {', '.join(FORMATS)})")


def _delimited(
    columns: Sequence[str], rows: Rows, delimiter: str, spell: Callable[[Value], str], exact: bool
) -> Iterator[str]:
    for row in chain([columns], rows):
        values = row if exact else map(without_formula, row)
        # Readers skip an empty line, so a row of one NULL needs quotes to count.
        yield delimiter.join(map(spell, values)) or '""'


def _markdown(columns: Sequence[str], rows: Rows) -> Iterator[str]:
    for row in chain([columns, ["---"] * len(columns)], rows):
        yield f"| {' | '.join(map(markdown_cell, row))} |"


def _json_objects(columns: Sequence[str], rows: Rows) -> Iterator[str]:
    from json.encoder import encode_basestring as string

    def spell(value: Value) -> str:
        if isinstance(value, str | bytes):
            return string(plain(value))
        if value is None or math.isnan(value):
            return "null"
        # JSON has no word for infinity. Like SQLite, write a number that overflows to it.
        return repr(value).replace("inf", "9e999")

    keys = [f"{string(name)}: " for name in distinct(columns)]
    for row in rows:
        yield "{" + ", ".join([key + spell(value) for key, value in zip(keys, row, strict=True)]) + "}"


def _json_array(objects: Iterator[str]) -> Iterator[str]:
    previous = next(objects, None)
    if previous is None:
        yield "[]"
        return
    yield "["
    for following in objects:
        yield f"  {previous},"
        previous = following
    yield f"  {previous}"
    yield "]"
