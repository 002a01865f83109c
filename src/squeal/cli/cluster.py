"""Presenters for `cluster`, whose methods are those of a connection to a lake."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from typing import Annotated

from squeal.cli.command import Run, command
from squeal.cli.crawling import SeedFile, Urls, read_starts, say_waiting
from squeal.cli.programs import EXAMPLE, Param, Sql, read_statements
from squeal.cli.terminal import COMPLETE, PARTIAL
from squeal.cluster import LakeConnection, connect
from squeal.connection.operation import Arg
from squeal.wording import counted


def _pair(text: str) -> tuple[str, str]:
    key, mark, value = text.partition("=")
    if not (key and mark):
        raise argparse.ArgumentTypeError("expected KEY=VALUE")
    return key, value


_Master = Annotated[str | None, Arg("Spark's master (default: local[*], or spark-submit's)", "URL")]
_Conf = Annotated[Sequence[tuple[str, str]], Arg("for Spark", "KEY=VALUE", parse=_pair)]
_Warc = Annotated[Sequence[str], Arg("archives to read in place of the lake's pages", "FILE", greedy=True)]


@command(LakeConnection.import_archives)
def import_archives(run: Run, master: _Master = None, conf: _Conf = ()) -> int:
    """Read WARC and WAT files into a lake."""
    from squeal.apps.archives.importing import describe_skipped

    done = run.call(_connect(run, master, conf).import_archives)
    run.report.notice(*describe_skipped(done.skipped))
    if done.known_files:
        run.report.notice(f"{counted(done.known_files, 'file')} had been imported before")
    pages, links = counted(done.pages, "page"), counted(done.links, "link")
    run.report.tell(f"{pages} and {links} from {counted(done.files, 'file')}")
    return run.report.exit_status


@command(epilog=EXAMPLE)
def query(run: Run, sql: Sql, param: Param = (), warc: _Warc = (), master: _Master = None, conf: _Conf = ()) -> int:
    """Answer SQL on a lake, fetching the pages that it needs, or straight on WARC files."""
    sql = read_statements(sql)
    _connect(run, master, conf, warc).run(sql, run.report, param)
    return run.report.summarize()


@command(LakeConnection.crawl)
def crawl(run: Run, urls: Urls = (), seeds: SeedFile = None, master: _Master = None, conf: _Conf = ()) -> int:
    """Fetch whole sites into a lake, in rounds."""
    starts = read_starts(urls, seeds)
    done = run.call(_connect(run, master, conf).crawl, seeds=starts)
    say_waiting(done.waiting)
    rounds = counted(done.rounds, "round") + " of a resumed crawl" * done.resumed
    run.report.tell(f"{counted(done.pages, 'page')} in {rounds}, {run.report.page_counts}")
    return PARTIAL if not done.resumed and run.report.tally.failed == done.pages else COMPLETE


@command(LakeConnection.rank)
def rank(run: Run, master: _Master = None, conf: _Conf = ()) -> int:
    """Work out the PageRank of a lake's pages."""
    run.report.table(["rank", "url", "score"], run.call(_connect(run, master, conf).rank))
    return run.report.summarize()


@command(LakeConnection.compact)
def compact(run: Run, master: _Master = None, conf: _Conf = ()) -> None:
    """Rewrite a lake in few files, without superseded rows."""
    _connect(run, master, conf).compact()


def _connect(run: Run, master: str | None, conf: Sequence[tuple[str, str]], warc: Sequence[str] = ()) -> LakeConnection:
    lake = run.use(connect(master=master, conf=dict(conf), warc=warc, **run.settings))
    run.report.show_progress(lambda: "working on Spark")
    return lake
