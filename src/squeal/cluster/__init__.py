"""Run the same queries on Apache Spark, over a lake of Parquet files. See docs/cluster.md."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from functools import cached_property, partial
from typing import TYPE_CHECKING, Annotated, Any

from squeal.cluster import crawling, session, storing
from squeal.cluster.crawling import LakeCrawl
from squeal.cluster.engine import LakeEngine
from squeal.cluster.importing import LakeImport, import_archives
from squeal.cluster.lake import Lake
from squeal.cluster.sources import list_sources
from squeal.connection import arguments
from squeal.connection.arguments import listed
from squeal.connection.base import BaseConnection
from squeal.connection.operation import Arg, operation
from squeal.connection.session import Answer
from squeal.crawl.crawler import checked_seeds
from squeal.crawl.scope import Rules
from squeal.errors import NotSupportedError, ProgrammingError
from squeal.language.listener import Listener
from squeal.net.transport import OpenTransport, open_http
from squeal.pages.job import Job
from squeal.relations.relation import Context
from squeal.settings import Settings, load_settings
from squeal.temporary import temporary_folder

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

    from squeal.apps.rank import RankedPage

__all__ = ["LakeConnection", "LakeCrawl", "LakeImport", "connect"]

_BASE = Arg("what a list's paths are relative to, such as s3://commoncrawl/", "URI")


class LakeConnection(BaseConnection):
    """A PEP 249 connection whose relations are a lake's. Your own tables, views and procedures are the store's."""

    _engine_type = LakeEngine
    _engine: LakeEngine

    def __init__(
        self,
        settings: Settings,
        master: str | None = None,
        conf: Mapping[str, str] | None = None,
        *,
        warc: arguments.Paths = (),
        open_transport: OpenTransport = open_http,
    ) -> None:
        given = arguments.listed_paths(warc)
        archives = list(list_sources(given, None, settings)) if given else []
        if not (settings.lake or archives):
            raise ProgrammingError(
                "name the lake: a folder or URI, as --lake or SQUEAL_LAKE; or give --warc some files"
            )
        if settings.as_of:
            raise NotSupportedError("a lake keeps only the latest version of a page, so it has no as-of")
        super().__init__(settings, open_transport)
        self._master, self._conf, self._open_transport, self._owns_spark = master, conf or {}, open_transport, False
        self._engine.lake, self._engine.archives = lambda: self._lake, archives
        self._temporary = ExitStack()

    @operation()
    def import_archives(
        self,
        sources: Annotated[arguments.Paths, Arg("WARC or WAT files, folders, or lists such as wat.paths.gz")],
        *,
        base: Annotated[str | None, _BASE] = None,
        listener: Listener | None = None,
    ) -> LakeImport:
        """Read WARC and WAT files, folders of them, and lists of their paths, which are relative to `base`."""
        found = list_sources(arguments.listed_paths(sources), base, self.settings)
        return self._on_spark(lambda lake, job: import_archives(lake, job, found), listener)

    @operation()
    def crawl(
        self,
        seeds: str | Iterable[str],
        *,
        max_pages: arguments.CrawlLimit = None,
        scope: Annotated[str, arguments.SCOPE] = "host",
        include: arguments.Include = (),
        exclude: arguments.Exclude = (),
        depth: Annotated[int, arguments.DEPTH] = crawling.DEPTH,
        ignore_nofollow: arguments.IgnoreNofollow = False,
        ignore_traps: arguments.IgnoreTraps = False,
        restart: arguments.Restart = False,
        listener: Listener | None = None,
    ) -> LakeCrawl:
        """Fetch every page in scope. A crawl that was stopped goes on when it is asked for again."""
        if not self.settings.uses_network:
            raise ProgrammingError("a crawl needs the network, but offline is set")
        starts = checked_seeds(list(listed(seeds)))
        rules = Rules(
            starts, scope, listed(include), listed(exclude), depth, nofollow=not ignore_nofollow, traps=not ignore_traps
        )
        work = partial(crawling.crawl, rules=rules, max_pages=max_pages, restart=restart)
        return self._on_spark(work, listener, written=starts, may_be_partial=True)

    @operation()
    def rank(self, *, limit: arguments.Limit = 20, listener: Listener | None = None) -> list[RankedPage]:
        """Return the best pages by PageRank. Every page's score goes into the lake's `pagerank`."""
        from squeal.cluster.ranking import rank

        return self._on_spark(lambda lake, job: rank(lake, job, limit), listener)

    @operation()
    def compact(self) -> None:
        """Rewrite the lake in few files, without superseded rows. Nothing else may be reading it meanwhile."""
        self._on_spark(lambda lake, _: storing.compact(lake))

    def close(self) -> None:
        if self._owns_spark:
            self._owns_spark = False
            self._lake.spark.stop()
        self._temporary.close()
        super().close()

    @cached_property
    def _lake(self) -> Lake:
        """The lake. Spark starts only now, when it is first needed, so that a mistaken argument is reported at once."""
        is_new = not session.is_running()
        spark = session.open_session(self._master, self._conf)
        with session.translating_errors("the lake cannot be opened"):
            lake = Lake(spark, self.settings.lake or self._temporary_lake(spark), self._open_transport)
        self._owns_spark = is_new
        return lake

    def _temporary_lake(self, spark: SparkSession) -> str:
        """Return a place for the working rows of queries over archives, which only this machine can reach."""
        if not spark.sparkContext.master.startswith("local"):
            raise ProgrammingError("name a lake that every executor can reach, as --lake: it holds the working rows")
        return str(self._temporary.enter_context(temporary_folder()))

    def _on_spark(
        self, work: Callable[[Lake, Job], Answer], listener: Listener | None = None, **options: Any
    ) -> Answer:
        if self._engine.archives:
            raise ProgrammingError("a connection to WARC files only answers queries; connect to the lake without them")

        def run(context: Context) -> Answer:
            lake = self._lake
            with session.translating_errors():
                return work(lake, context.job)

        return self._perform(run, listener, **options)


def connect(
    lake: arguments.PathLike | None = None,
    master: str | None = None,
    conf: Mapping[str, str] | None = None,
    *,
    warc: arguments.Paths = (),
    **settings: object,
) -> LakeConnection:
    """Join the Spark session that is running, or else start one on `master`, by default `local[*]`, with `conf`.

    With `warc`, queries read those archives in place of the lake's pages, and fetch nothing.
    """
    return LakeConnection(load_settings(lake=lake, **settings), master, conf, warc=warc)
