"""What every kind of file is read into, before anything is known about headers or types."""

from __future__ import annotations

from dataclasses import dataclass, field

MAX_COLUMNS = 2000  # SQLite's limit
MAX_CELLS = 100_000_000

# White space, the invisible characters that come with pasted text, and the end mark of DOS files.
PADDING = "".join(filter(str.isspace, map(chr, range(0x3001)))) + "\u200b\u200e\u200f\u2060\ufeff\x1a"

Row = tuple[str, ...]


@dataclass
class Grid:
    """Cells as text. Blank rows are kept, so that a row's index gives its number in a spreadsheet."""

    rows: list[Row]
    # Hyperlink targets by column, then by row.
    links: dict[int, dict[int, str]] = field(default_factory=dict)
    # False where 1.234 may well be over a thousand: between semicolons, or typed as text in a workbook.
    point_is_decimal: bool = True


class Unreadable(Exception):
    """The cause of a DataError, raised by code that does not know the file's name."""

    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause)
        self.line = line


def check_size(columns: int, cells: int) -> None:
    if columns > MAX_COLUMNS:
        raise Unreadable(f"it has {columns:,} columns, and a table can have {MAX_COLUMNS:,}")
    if cells > MAX_CELLS:
        raise Unreadable(f"it has more than {MAX_CELLS:,} cells; split it")


def excerpt(text: str) -> str:
    """The start of `text`, quoted for a notice."""
    return repr(text if len(text) <= 80 else text[:79] + "…")
