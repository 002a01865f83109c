"""A lake as Spark sees it: its tables, a place for working rows, and writes that commit whole.

Rows are passed about as the names of temporary views, so that the work on them reads as SQL.
"""

from __future__ import annotations

import uuid
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from itertools import count
from typing import TYPE_CHECKING, Any

from squeal.cluster.hadoop import HadoopFiles, hadoop_path
from squeal.cluster.session import cancel_jobs
from squeal.formats.lake import layout
from squeal.formats.lake.commits import SCRATCH, Batch, Commit, Log, damaged, folder_of
from squeal.formats.lake.files import ArrowFiles, is_uri
from squeal.formats.lake.layout import BUCKETED_BY, TABLES, THEN_BY, Columns
from squeal.net.transport import OpenTransport, open_http

if TYPE_CHECKING:
    from pyspark.sql import DataFrame, DataFrameReader, SparkSession

_SMALL_BYTES = 1_000_000  # chosen by judgement, not tuned
_PAGE_OF = {"page": "url", "link": "source_url", "redirect": "url"}


def ddl(columns: Columns) -> str:
    return ", ".join(f"`{name}` {kind}" for name, kind in columns.items())


def select_list(columns: Columns, given: dict[str, str]) -> str:
    """Return a select list for these columns, with NULL for each one whose expression is not given."""
    return ", ".join(f"CAST({given.get(name, 'NULL')} AS {kind}) AS {name}" for name, kind in columns.items())


def _in_one_task_if_small(files: DataFrame) -> DataFrame:
    """Have one task read small files. Spark then groups and sorts their rows without a shuffle, which takes a job."""
    size = files._jdf.queryExecution().analyzed().stats().sizeInBytes()
    return files.coalesce(1) if size < _SMALL_BYTES else files


class Lake:
    def __init__(self, spark: SparkSession, location: str, open_transport: OpenTransport = open_http) -> None:
        self.spark = spark
        self.open_transport = open_transport  # executors fetch the lake's pages with it, so it must pickle
        self.log = Log(HadoopFiles(spark, location) if is_uri(location) else ArrowFiles(location))
        self.commit = Commit()
        self._root = hadoop_path(self.log.files.location)
        self._scratch = f"{SCRATCH}/{uuid.uuid4().hex}"
        self._numbers = count()
        self._views: list[str] = []
        self._tables: dict[str, str] = {}
        self._threads = ThreadPoolExecutor(len(TABLES), "squeal-lake")  # they end when the lake is freed

    @contextmanager
    def opened(self, may_be_new: bool) -> Iterator[None]:
        """Read the lake at its latest commit for one statement or command, and remove the working rows afterwards."""
        self.commit, self._tables = self.log.latest(may_be_new), {}
        try:
            yield
        except KeyboardInterrupt:
            cancel_jobs(self.spark)  # or they would go on fetching
            raise
        finally:
            self.log.files.remove(self._scratch)
            while self._views:
                self.spark.catalog.dropTempView(self._views.pop())

    def has(self, table: str) -> bool:
        return bool(self.commit.tables.get(table))

    def table(self, name: str) -> str:
        """Return a view of a table's current rows, each with its `batch`."""
        if name not in self._tables:
            self._tables[name] = self._current(name)
        return self._tables[name]

    def view(self, rows: str | DataFrame) -> str:
        self._views.append(name := f"v{next(self._numbers)}")
        (self.spark.sql(rows) if isinstance(rows, str) else rows).createOrReplaceTempView(name)
        return name

    def view_of(self, rows: Iterable[Sequence[Any]], columns: Columns) -> str:
        """Return a view of rows that the driver has."""
        import pyarrow

        listed = [dict(zip(columns, row, strict=True)) for row in rows]
        if not listed:
            return self.view(f"SELECT {select_list(columns, {})} WHERE false")
        return self.view(self.spark.createDataFrame(pyarrow.Table.from_pylist(listed, layout.arrow_schema(columns))))

    def checkpoint(self, rows: str | DataFrame) -> tuple[str, int]:
        """Compute the rows once, into files, and return a view of them and their number.

        Spark's cache would compute them again after a crash, and so fetch again.
        """
        view, (size,) = self.checkpoint_with(rows, "count(*)")
        return view, size

    def checkpoint_with(self, rows: str | DataFrame, *totals: str) -> tuple[str, list[int]]:
        """Make a checkpoint, and compute sums or counts over its rows on the way, which saves a query."""
        from pyspark.sql import Observation
        from pyspark.sql.functions import expr

        frame, seen = self.spark.sql(rows) if isinstance(rows, str) else rows, Observation()
        named = {f"total{number}": expr(total) for number, total in enumerate(totals)}
        saved = self.saved(frame.observe(seen, *(total.alias(name) for name, total in named.items())))
        found = seen.get
        return self.view(_in_one_task_if_small(saved)), [found.get(name) or 0 for name in named]

    def saved(self, rows: DataFrame) -> DataFrame:
        """Write the rows among the working files, one for each partition, and return them as read from there."""
        path = f"{self._root}/{self._scratch}/{next(self._numbers)}"
        rows.write.parquet(path)
        return self._reader().schema(rows.schema).parquet(path)

    def rows(self, sql: str) -> list[Any]:
        return list(self.spark.sql(sql).collect())

    @contextmanager
    def writing(self) -> Iterator[Write]:
        write = Write(self, self._root, self._threads)
        try:
            yield write
            write.finish()
        except BaseException as error:
            while isinstance(error, KeyboardInterrupt) and not write.ends_within(0.2):
                cancel_jobs(self.spark)  # again, as a table's first job may only now have begun
            write.abandon()
            raise
        self.log.add(write.commit)
        self._tables = {
            name: view
            for name, view in self._tables.items()
            if all(write.commit.tables.get(one) == self.commit.tables.get(one) for one in (name, "_replaced"))
        }
        self.commit = write.commit

    def _reader(self) -> DataFrameReader:
        """Return a reader that does not take a `[` or `*` in the lake's path for a pattern."""
        return self.spark.read.option("__globPaths__", "false")

    def _current(self, name: str) -> str:
        columns = TABLES[name] | {"batch": "string"}
        if not self.has(name):
            return self.view_of((), columns)
        paths = [f"{self._root}/{folder_of(name, batch)}" for batch in self.commit.tables[name]]
        reader = self._reader().schema(ddl(columns)).option("basePath", f"{self._root}/{name}")
        rows = reader.parquet(*paths)
        found, expected = len(rows.inputFiles()), sum(batch.files for batch in self.commit.tables[name].values())
        if found != expected:
            raise damaged(self.log.files, f"{name} has {found:,} files instead of {expected:,}")
        every = self.view(_in_one_task_if_small(rows).select(*columns))
        if name not in _PAGE_OF or not self.has("_replaced"):
            return every
        superseded = f"{self.table('_replaced')} r ON r.url = t.{_PAGE_OF[name]} AND r.in_batch = t.batch"
        return self.view(f"SELECT t.* FROM {every} t ANTI JOIN {superseded}")


class Write:
    """A write in progress: one new batch in any of the tables, which counts only once it is committed.

    The tables are written side by side, since each may be too small to keep the executors busy.
    """

    def __init__(self, lake: Lake, root: str, threads: ThreadPoolExecutor) -> None:
        self.commit = lake.commit.following()
        self._batch = self.commit.new_batch()
        self._spark, self._files, self._root = lake.spark, lake.log.files, root
        self._threads = threads
        self._added: dict[str, Future[Batch]] = {}

    def add(self, table: str, sql: str, about_rows: int = 0) -> None:
        self._added[table] = self._threads.submit(self._write, table, self._spark.sql(sql), about_rows)

    def replace(self, table: str, sql: str, about_rows: int = 0) -> None:
        self.drop(table)
        self.add(table, sql, about_rows)

    def drop(self, table: str) -> None:
        self.commit.tables.pop(table, None)

    def ends_within(self, seconds: float | None) -> bool:
        return not wait(self._added.values(), seconds).not_done

    def finish(self) -> None:
        for table, batch in self._added.items():
            self.commit.tables.setdefault(table, {})[self._batch] = batch.result()

    def abandon(self) -> None:
        self.ends_within(None)
        for table in self._added:
            self._files.remove(folder_of(table, self._batch))

    def _write(self, table: str, rows: DataFrame, about_rows: int) -> Batch:
        from pyspark.sql.functions import expr

        rows = rows.selectExpr(*(f"CAST({name} AS {kind}) AS {name}" for name, kind in TABLES[table].items()))
        writer, buckets = rows.write, 0
        if key := BUCKETED_BY.get(table):
            buckets, order = layout.buckets_for(about_rows), map(expr, [key, *THEN_BY.get(table, ())])
            rows = rows.selectExpr("*", f"crc32(CAST({key} AS BINARY)) % {buckets} AS bucket")
            rows = rows.repartition(buckets, "bucket") if buckets > 1 else rows.coalesce(1)
            writer = rows.sortWithinPartitions("bucket", *order).write.partitionBy("bucket")
            writer = writer.option("parquet.block.size", layout.ROW_GROUP_BYTES)
        folder = folder_of(table, self._batch)
        writer.parquet(f"{self._root}/{folder}")
        return Batch.found_in(self._files, folder, buckets)
