"""Answer a statement straight from web archives, as a lake into which they had been imported would.

The files are read once for the statement. The parts that it reads of every page are made in that same pass, and of
the rest only the columns that it needs leave Python, so a page's body is seldom written anywhere.
"""

from __future__ import annotations

from collections.abc import AsyncGenerator, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from squeal.apps.archives.importing import describe_skipped
from squeal.cluster import importing, redirects, responses
from squeal.cluster.importing import ImportTask, LakeImport
from squeal.cluster.lake import Lake, select_list
from squeal.cluster.parts import PartReader
from squeal.cluster.responses import ARRAYS, COLUMNS, Row
from squeal.formats.lake.layout import TABLES
from squeal.pages.job import Job
from squeal.planner.steps import Use

if TYPE_CHECKING:
    from pyspark.sql import SparkSession


class ArchiveLake(Lake):
    """A lake whose tables are those of some archives. The lake at `location` only holds its working rows."""

    def __init__(self, spark: SparkSession, location: str, sources: Sequence[str], job: Job) -> None:
        super().__init__(spark, location)
        self._sources, self._job = sources, job
        self._views_read: dict[str, str] = {}

    def has(self, table: str) -> bool:
        return table in self._views_read

    def table(self, name: str) -> str:
        return self._views_read.get(name) or self.view_of((), TABLES[name] | {"batch": "string"})

    def read(self, uses: Sequence[Use], readers: Mapping[Use, PartReader], with_bodies: bool) -> dict[Use, str]:
        """Read the files for these uses. Return a view of `url` and `part` for each that has a reader."""
        from pyspark.sql.pandas.types import from_arrow_schema

        with_links = any(use.relation.name == "link" for use in uses)
        parts = {f"part{use.slot}": reader for use, reader in readers.items()}
        task = _ReadTask(ImportTask.of(self._job.settings), parts, with_bodies, with_links)
        files = importing.task_for_each(self, self._sources)
        read, _ = self.checkpoint(files.mapInArrow(task, from_arrow_schema(task.schema)))
        self._report_faults(read)
        found = self.view(f"SELECT {select_list(COLUMNS, {name: name for name in task.schema.names})} FROM {read}")
        pages, _ = self.checkpoint(importing.pages_of(self, found))
        self._define_tables(pages)
        good = f"{pages} p JOIN {read} r USING (id) WHERE p.verdict = 'ok'"
        return {use: self.view(f"SELECT p.url, r.part{use.slot} AS part FROM {good}") for use in readers}

    def _report_faults(self, read: str) -> None:
        faults = LakeImport()
        importing.count_faults(self, read, faults)
        for notice in describe_skipped(faults.skipped):
            self._job.notice(notice)
        for source, why in (faults.damaged | faults.unread).items():
            self._job.mark_partial(f"{source}: {why}")

    def _define_tables(self, pages: str) -> None:
        kept = f"(SELECT * FROM {pages} WHERE verdict <> 'refused')"
        tables = {
            "page": f"SELECT *, at AS fetched_at, at AS checked_at, true AS followed FROM {kept}",
            "link": redirects.link_rows(kept),
            "redirect": redirects.redirect_rows(kept),
        }
        for name, sql in tables.items():
            columns = select_list(TABLES[name], {column: column for column in TABLES[name]})
            self._views_read[name] = self.view(f"SELECT {columns}, '' AS batch FROM ({sql})")


@dataclass(frozen=True)
class _ReadTask:
    """The task that reads archives as an import does, and adds to each response a column for each of some parts."""

    reading: ImportTask
    parts: Mapping[str, PartReader]
    with_bodies: bool
    with_links: bool

    @property
    def schema(self) -> Any:
        import pyarrow

        kept = [field for field in responses.schema() if self.with_links or field.name not in ARRAYS]
        return pyarrow.schema([*kept, *((name, reader.arrow_type) for name, reader in self.parts.items())])

    def __call__(self, batches: Iterable[Any]) -> Iterator[Any]:
        return responses.arrow_batches(self._rows(batches), self.schema)

    async def _rows(self, batches: Iterable[Any]) -> AsyncGenerator[Row, None]:
        async for row in self.reading.rows(batches):
            if row.get("contents") is not None:
                row |= {name: reader.of_page(row) for name, reader in self.parts.items()}
                if not self.with_bodies:
                    row["contents"] = ""  # not null, which stands for a body that is no text
            yield row
