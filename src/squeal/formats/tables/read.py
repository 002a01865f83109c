"""Open a file, and hand it to the reader that its first bytes call for."""

from __future__ import annotations

from pathlib import Path

from squeal.document.files import ZIP, Unreadable, decode
from squeal.document.sheets.delimited import read_delimited
from squeal.document.sheets.opening import open_workbook, refuse_other_formats
from squeal.formats.files import errors_naming, open_binary
from squeal.formats.tables.table import Table, build_table

MAX_BYTES = 500_000_000


def read_table(
    path: Path,
    *,
    sheet: str | None = None,
    header: bool | None = None,
    delimiter: str | None = None,
    encoding: str | None = None,
) -> Table:
    """Read the table in a CSV, TSV or xlsx file or a list of URLs. `-` is standard input.

    Each option left as None is worked out from the contents. Raises DataError if they cannot be read.
    """
    notices: list[str] = []
    with errors_naming(path):
        if str(path) != "-" and path.is_dir():
            raise Unreadable("it is a directory, not a file")
        with open_binary(path) as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise Unreadable(f"it is larger than {MAX_BYTES // 10**6} MB; split it")
        refuse_other_formats(data)
        if data.startswith(ZIP):
            with open_workbook(data) as workbook:
                grid = workbook.read(sheet, notices)
        else:
            grid = read_delimited(decode(data, encoding, notices), delimiter, notices)
            if sheet is not None:
                notices.append("--sheet was ignored: this is a text file")
        return build_table(grid, header, notices)
