"""Lay out rows for a person at a terminal: the `table` format.

`rich.table` is not used, because it cannot shorten a URL in the middle or give whole URLs the spare room first.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate

from rich.cells import cell_len, get_character_cell_size, set_cell_size

from squeal.formats.escaping import Value, plain, printable

_NULL = "∅"
_ELLIPSIS = "…"
_RULE = "─"
_GAP = "  "
_URL_STARTS = ("http://", "https://")
_BREAKS = re.compile(r"[\t-\r]\s*")

# A column that had to be narrower than this would say too little to be worth showing (chosen by judgement).
_NARROWEST_TEXT = 12
_NARROWEST_URL = 28
# With no width to fit, a longer cell juts out, so that one huge value does not pad every row.
_WIDEST_PADDING = 200


@dataclass
class _Column:
    name: str
    cells: list[str]
    sizes: set[int]
    holds_numbers: bool
    holds_urls: bool

    @property
    def widest(self) -> int:
        return max(1, _cell_width(self.name), *self.sizes)

    @property
    def narrowest(self) -> int:
        if self.holds_numbers:
            return min(self.widest, max(_NARROWEST_TEXT, *self.sizes))
        return min(self.widest, _NARROWEST_URL if self.holds_urls else _NARROWEST_TEXT)

    def padded(self, text: str, width: int) -> str:
        padding = " " * (width - _cell_width(text))
        return padding + text if self.holds_numbers else text + padding


def table_lines(names: Sequence[str], rows: Sequence[Sequence[Value]], width: int | None) -> Iterator[str]:
    """Yield a header, a rule and a line for each row; or a block for each row, if `width` is too small for that."""
    if len(names) == len(rows) == 1 and isinstance(rows[0][0], str | bytes):
        return _whole_value(names[0], rows[0][0], width)
    columns = [_column(name, [row[index] for row in rows], width) for index, name in enumerate(names)]
    if not width:
        return _grid(columns, [min(column.widest, _WIDEST_PADDING) for column in columns], shorten=False)
    if widths := _fit(columns, width):
        return _grid(columns, widths, shorten=True)
    return _blocks(columns, width)


def _column(name: str, values: list[Value], width: int | None) -> _Column:
    cells = [_one_line(value, width) for value in values]
    kinds = set(map(type, values)) - {type(None)}
    return _Column(
        _one_line(name, width),
        cells,
        sizes=set(map(_cell_width, cells)),
        holds_numbers=bool(kinds) and kinds <= {int, float},
        holds_urls=any(cell.startswith(_URL_STARTS) for cell in cells),
    )


def _fit(columns: Sequence[_Column], width: int) -> list[int] | None:
    """Return the width of each column, or None if they cannot fit. Whole URLs get the spare room first."""
    room = width - len(_GAP) * (len(columns) - 1)
    widths = [column.narrowest for column in columns]
    if sum(widths) > room:
        return None
    url_columns = {index: column for index, column in enumerate(columns) if column.holds_urls}
    available = _widened(widths, url_columns, room)
    for index, column in url_columns.items():
        # Room that completes no URL is better shared.
        widths[index] = max([widths[index], *(size for size in column.sizes if size <= available[index])])
    return _widened(widths, dict(enumerate(columns)), room)


def _widened(widths: Sequence[int], growing: Mapping[int, _Column], room: int) -> list[int]:
    """Hand out what `widths` leave of `room`, always to the narrowest column that can use it."""
    widths = list(widths)
    wanted = {index: column.widest for index, column in growing.items()}
    while sum(widths) < room and (short := [index for index in wanted if widths[index] < wanted[index]]):
        widths[min(short, key=widths.__getitem__)] += 1
    return widths


def _grid(columns: Sequence[_Column], widths: Sequence[int], *, shorten: bool) -> Iterator[str]:
    def lines(column: _Column, width: int) -> Iterator[str]:
        for text in (column.name, _RULE * width, *column.cells):
            yield column.padded(_shortened(text, width) if shorten else text, width)

    for cells in zip(*map(lines, columns, widths), strict=True):
        yield _GAP.join(cells).rstrip(" ")


def _blocks(columns: Sequence[_Column], width: int) -> Iterator[str]:
    if not columns[0].cells:
        yield from (_shortened(column.name, width) for column in columns)
        return
    label_width = min(max(_cell_width(column.name) for column in columns), width // 2)
    labels = [set_cell_size(_shortened(column.name, label_width), label_width) + _GAP for column in columns]
    room = width - label_width - len(_GAP)
    for number, cells in enumerate(zip(*(column.cells for column in columns), strict=True), 1):
        yield f"{_RULE * 2} {number} ".ljust(width, _RULE)
        for label, cell in zip(labels, cells, strict=True):
            yield (label + _shortened(cell, room)).rstrip(" ")


def _whole_value(name: str, value: str | bytes, width: int | None) -> Iterator[str]:
    room = width or _WIDEST_PADDING
    heading = _shortened(_one_line(name, room), room)
    text = printable(plain(value)).removesuffix("\n")
    yield heading
    yield _RULE * min(room, max(_cell_width(heading), _cell_width(text[:room])))
    yield text


def _one_line(value: Value, width: int | None) -> str:
    if value is None:
        return _NULL
    text = plain(value)
    if width and len(text) > 8 * width:
        # Only the ends can be shown, so only they are cleaned and measured.
        text = text[: 4 * width] + _ELLIPSIS + text[-width:]
    return text if text.isprintable() else printable(_BREAKS.sub(" ", text))


def _shortened(text: str, width: int) -> str:
    if _cell_width(text) <= width:
        return text
    kept = max(0, width - 1)
    # The URLs of one site differ at the end.
    ending = text[len(text) - kept // 2 :]
    if not (text.startswith(_URL_STARTS) and ending.isascii()):
        ending = ""
    return _start(text, kept - len(ending)).rstrip(" ") + _ELLIPSIS + ending


def _cell_width(text: str) -> int:
    if text.isascii():
        return len(text)
    return cell_len(text) if _has_clusters(text) else sum(map(get_character_cell_size, text))


def _start(text: str, width: int) -> str:
    if text.isascii() or _has_clusters(text):
        return set_cell_size(text, width)
    return text[: bisect_right(list(accumulate(map(get_character_cell_size, text))), width)]


def _has_clusters(text: str) -> bool:
    """Tell whether the text has joined or restyled emoji, which need rich's slower measuring of graphemes."""
    return "\u200d" in text or "\ufe0f" in text
