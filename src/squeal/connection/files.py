"""Files into the store, and out of it."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

from squeal.connection.base import BaseConnection

if TYPE_CHECKING:
    from squeal.engine.importing import IfExists, ImportedTable


class FileMethods(BaseConnection):
    def import_table(
        self,
        path: str | os.PathLike[str],
        table: str | None = None,
        *,
        if_exists: IfExists = "fail",
        sheet: str | None = None,
        header: bool | None = None,
        delimiter: str | None = None,
        encoding: str | None = None,
    ) -> ImportedTable:
        """Read a CSV, TSV or xlsx file, or a list of URLs, into a table named after it."""
        from squeal.engine.importing import store_table, table_name_for
        from squeal.formats.tables import read_table

        contents = read_table(Path(path), sheet=sheet, header=header, delimiter=delimiter, encoding=encoding)
        with self._in_use():
            name = table or table_name_for(Path(path))
            return store_table(self._store, self._engine.catalog, contents, name, if_exists)
