"""Files into the store, and out of it."""

from __future__ import annotations

import os
from pathlib import Path
from typing import IO, TYPE_CHECKING, Literal

from squeal.connection.base import BaseConnection
from squeal.errors import ProgrammingError
from squeal.language.listener import Listener
from squeal.pages.job import refuse_partial
from squeal.planner.tokens import quote_name
from squeal.relations.relation import Context

if TYPE_CHECKING:
    from datetime import date

    from squeal.apps.archives.importing import ImportedArchive
    from squeal.apps.export.destination import Exported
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

    def import_archive(self, path: str | os.PathLike[str], *, listener: Listener | None = None) -> ImportedArchive:
        """Read a WARC, ARC or WACZ file as pages. Of a damaged one, the start is kept and the answer is partial."""
        from squeal.apps.archives.importing import import_archive

        return self._perform(lambda context: import_archive(context, Path(path)), listener)

    def export(
        self,
        path: str | os.PathLike[str],
        *,
        site: str | None = None,
        since: str | date | None = None,
        latest: bool = False,
        table: str | None = None,
        query: str | None = None,
        by: Literal["page", "site"] | None = None,
        listener: Listener | None = None,
    ) -> Exported:
        """Write .warc[.gz] (`site`, `since`, `latest`), .parquet (`table`, `query`), .graphml, .gexf (`by`), .lake."""
        from squeal.apps.export.destination import Exported, extension_of, replacing
        from squeal.apps.export.graph import write_graph
        from squeal.apps.export.warc import write_warc

        path = Path(path)
        options = {"site": site, "since": since, "latest": latest, "table": table, "query": query, "by": by}
        extension = extension_of(path, options)
        if extension == ".lake":
            from squeal.apps.export.lake import write_lake

            return Exported(path, self._perform(lambda context: write_lake(context, path), listener))
        with self._in_use(), replacing(path, self._store.path) as file:
            if extension == ".parquet":
                return Exported(path, {"row": self._export_rows(file, table, query, listener or Listener())})

            def work(context: Context) -> Exported:
                if extension in (".graphml", ".gexf"):
                    return Exported(path, write_graph(context, file, extension, by or "page"))
                captures = write_warc(context, file, extension == ".warc.gz", site, since, latest)
                if site and not captures and since is None:
                    context.job.notice(f"no page of {site} is stored; export never fetches, so crawl it first")
                return Exported(path, {"capture": captures})

            return self._perform(work, listener)

    def _export_rows(self, file: IO[bytes], table: str | None, query: str | None, listener: Listener) -> int:
        from squeal.apps.export.table import ParquetListener

        declared: dict[str, str] = {}
        if query is None:
            table = "page" if table is None else table
            query = f"MSELECT * FROM {quote_name(table)}"
            declared.update(self._store.rows("SELECT name, type FROM pragma_table_xinfo(?)", (table,)))
        elif table is not None:
            raise ProgrammingError("give a table or a query, not both")
        parquet = ParquetListener(file, declared, listener)
        self.run(query, parquet)
        if parquet.partial_reasons:
            refuse_partial(
                self.settings, [*parquet.partial_reasons, "nothing was written from it (allow-partial would write it)"]
            )
        return parquet.rows
