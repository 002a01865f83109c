"""Importing files into the store, and exporting it."""

from __future__ import annotations

import os
from datetime import date
from functools import partial
from pathlib import Path
from typing import IO, TYPE_CHECKING, Annotated, Literal

from squeal.connection.arguments import Encoding, PathLike, Texts, listed
from squeal.connection.base import BaseConnection
from squeal.connection.operation import Arg, operation
from squeal.errors import ProgrammingError
from squeal.language.listener import Listener
from squeal.pages.job import refuse_partial
from squeal.planner.tokens import quote_name
from squeal.relations.relation import Context

if TYPE_CHECKING:
    from squeal.apps.archives.importing import ImportedArchive
    from squeal.apps.export.destination import Exported
    from squeal.engine.importing import ImportedTable

_warc = partial(Arg, group="WARC")
_PATH = Arg("ends in .warc[.gz], .parquet, .graphml, .gexf, .lake, .md or .jsonl, or in / for a folder of Markdown")
_SITE = Arg("only a host with its subdomains, or the URLs under a URL. One for WARC, any number for Markdown and JSONL")
_QUERY = Arg("Parquet: the answer to this. Markdown and JSONL: the pages in its column url. It may fetch", "SQL")
_SINCE = _warc("only what was new or changed from this day or time on (UTC)", "DATE")
_TABLE = Arg("what is stored of a relation, or your table (default: page)", "NAME", group="Parquet")
_BY = Arg("what a node is (default: page)", group="GraphML and GEXF")
_NOT_WRITTEN = "nothing was written from it (allow-partial would write it)"


class FileMethods(BaseConnection):
    @operation(fetches=False)
    def import_table(
        self,
        path: PathLike,
        table: Annotated[str | None, Arg("default: the file's name. Several files go into one table", "NAME")] = None,
        *,
        if_exists: Literal["fail", "replace", "append"] = "fail",
        sheet: Annotated[str | None, Arg("of a workbook; default: the first that is not empty", "NAME")] = None,
        header: Annotated[bool | None, Arg("whether the first row names the columns")] = None,
        delimiter: Annotated[str | None, Arg("default: detected", "C")] = None,
        encoding: Encoding = None,
    ) -> ImportedTable:
        """Read a CSV, TSV or xlsx file, or a list of URLs, into a table named after it."""
        from squeal.engine.importing import store_table, table_name_for
        from squeal.formats.tables import read_table

        contents = read_table(Path(path), sheet=sheet, header=header, delimiter=delimiter, encoding=encoding)
        with self._in_use():
            name = table or table_name_for(Path(path))
            return store_table(self._store, self._engine.catalog, contents, name, if_exists)

    @operation(fetches=False)
    def import_archive(self, path: PathLike, *, listener: Listener | None = None) -> ImportedArchive:
        """Read a WARC, ARC or WACZ file as pages. Of a damaged one, the start is kept and the answer is partial."""
        from squeal.apps.archives.importing import import_archive

        return self._perform(lambda context: import_archive(context, Path(path)), listener)

    @operation()
    def export(
        self,
        path: Annotated[PathLike, _PATH],
        *,
        site: Annotated[Texts | None, _SITE] = None,
        since: Annotated[str | date | None, _SINCE] = None,
        latest: Annotated[bool, _warc("only the latest capture of each URL")] = False,
        table: Annotated[str | None, _TABLE] = None,
        query: Annotated[str | None, _QUERY] = None,
        by: Annotated[Literal["page", "site"] | None, _BY] = None,
        listener: Listener | None = None,
    ) -> Exported:
        """Write the store as WARC, Parquet, a graph or a lake, or its pages as Markdown or JSONL.

        `site`, `since` and `latest` are for WARC, `table` and `query` for Parquet, and `by` for the graphs.
        Markdown and JSONL take `site` or `query`.
        """
        from squeal.apps.export.destination import PAGE_FORMATS, Exported, extension_of, replacing
        from squeal.apps.export.graph import write_graph
        from squeal.apps.export.warc import write_warc

        sites = () if site is None else listed(site)
        options = {"site": sites, "since": since, "latest": latest, "table": table, "query": query, "by": by}
        extension, path = extension_of(os.fspath(path), options), Path(path)
        if extension in PAGE_FORMATS:
            return Exported(path, self._export_pages(path, extension, sites, query, listener or Listener()))
        if extension == ".lake":
            from squeal.apps.export.lake import write_lake

            return Exported(path, self._perform(lambda context: write_lake(context, path), listener))
        with self._in_use(), replacing(path, self._store.path) as file:
            if extension == ".parquet":
                return Exported(path, {"row": self._export_rows(file, table, query, listener or Listener())})

            def work(context: Context) -> dict[str, int]:
                if extension in (".graphml", ".gexf"):
                    return write_graph(context, file, extension, by or "page")
                return {"capture": write_warc(context, file, extension == ".warc.gz", sites, since, latest)}

            return Exported(path, self._perform(work, listener))

    def _export_pages(
        self, path: Path, extension: str, sites: tuple[str, ...], query: str | None, listener: Listener
    ) -> dict[str, int]:
        from squeal.apps.export.pages import check_destination, write_pages
        from squeal.apps.export.selection import select_listed, select_stored
        from squeal.connection.page_query import list_pages

        if sites and query is not None:
            raise ProgrammingError("give a site or a query, not both")
        check_destination(path, extension)

        def work(context: Context) -> dict[str, int]:
            if query is None:
                return write_pages(context, select_stored(context, sites), path, extension)
            urls, context = list_pages(self._session, context, query)
            context.job.require_complete(_NOT_WRITTEN)
            return write_pages(context, select_listed(context, urls, query), path, extension)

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
        if reasons := parquet.partial_reasons:
            refuse_partial(self.settings, [*reasons, _NOT_WRITTEN])
        if table and not parquet.rows and self._engine.catalog.relation(table.lower()):
            self._perform(Context.report_empty_store, listener)
        return parquet.rows
