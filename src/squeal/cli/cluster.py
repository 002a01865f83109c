from __future__ import annotations

import argparse
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Any

from squeal.cli import crawl, query, status
from squeal.cli.messages import say
from squeal.cli.options import add_settings, given_settings, positive
from squeal.cli.report import Report
from squeal.wording import counted

if TYPE_CHECKING:
    from squeal.cluster import LakeConnection


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, (summary, add_arguments, act) in _ACTIONS.items():
        action = actions.add_parser(name, help=summary, description=summary[0].upper() + summary[1:] + ".")
        add_arguments(action)
        action.add_argument("--master", metavar="URL", help="Spark's master (default: local[*], or spark-submit's)")
        action.add_argument("--conf", action="append", default=[], type=_pair, metavar="KEY=VALUE", help="for Spark")
        add_settings(action)
        action.set_defaults(act=act)


def run(arguments: argparse.Namespace) -> int:
    exit_status: int = arguments.act(arguments)
    return exit_status


def _pair(text: str) -> tuple[str, str]:
    key, mark, value = text.partition("=")
    if not (key and mark):
        raise argparse.ArgumentTypeError("expected KEY=VALUE")
    return key, value


@contextmanager
def _connected(arguments: argparse.Namespace, **overrides: Any) -> Iterator[tuple[LakeConnection, Report]]:
    from squeal.cluster import connect

    lake = connect(master=arguments.master, conf=dict(arguments.conf), **given_settings(arguments) | overrides)
    with closing(lake), Report(arguments) as report:
        report.show_progress(lambda: "working on Spark")
        yield lake, report


def _import_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="+", metavar="FILE", help="WARC or WAT files, folders, or lists such as wat.paths.gz"
    )
    parser.add_argument("--base", metavar="URI", help="what a list's paths are relative to, such as s3://commoncrawl/")


def _import(arguments: argparse.Namespace) -> int:
    from squeal.apps.archives.importing import describe_skipped

    with _connected(arguments, allow_partial=True) as (lake, report):
        done = lake.import_archives(arguments.files, base=arguments.base, listener=report)
    for line in describe_skipped(done.skipped):
        report.notice(line)
    if done.known_files:
        report.notice(f"{counted(done.known_files, 'file')} had been imported before")
    if not report.quiet:
        say(f"{counted(done.pages, 'page')} and {counted(done.links, 'link')} from {counted(done.files, 'file')}")
    return report.exit_status


def _query(arguments: argparse.Namespace) -> int:
    sql = query.statements(arguments)
    with _connected(arguments) as (lake, report):
        lake.run(sql, report, arguments.param)
        return report.summarize()


def _crawl(arguments: argparse.Namespace) -> int:
    names = ("max_pages", "scope", "include", "exclude", "depth", "ignore_nofollow", "ignore_traps", "restart")
    options = {name: value for name in names if (value := getattr(arguments, name)) is not None}
    seeds = crawl.seeds(arguments)
    with _connected(arguments) as (lake, report):
        done = lake.crawl(seeds, listener=report, **options)
    if done.waiting:
        say(f"{counted(done.waiting, 'URL')} still waiting: run the same command to go on.")
    if not report.quiet:
        tally, rounds = report.tally, counted(done.rounds, "round") + " of a resumed crawl" * done.resumed
        counts = f"{tally.fetched:,} fetched, {tally.reused:,} reused, {tally.failed:,} failed"
        say(f"{counted(done.pages, 'page')} in {rounds}, {counts}")
    return status.PARTIAL if not done.resumed and report.tally.failed == done.pages else status.COMPLETE


def _rank_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--limit", "-n", type=positive, default=20, metavar="N", help="pages to show (default: 20)")


def _rank(arguments: argparse.Namespace) -> int:
    with _connected(arguments) as (lake, report):
        report.table(["rank", "url", "score"], lake.rank(limit=arguments.limit, listener=report))
        return report.summarize()


def _compact(arguments: argparse.Namespace) -> int:
    with _connected(arguments) as (lake, _):
        lake.compact()
    return status.COMPLETE


_ACTIONS = {
    "import": ("read WARC and WAT files into a lake", _import_arguments, _import),
    "query": ("answer SQL on a lake, fetching the pages that it needs", query.configure, _query),
    "crawl": ("fetch whole sites into a lake, in rounds", crawl.add_scope, _crawl),
    "rank": ("work out the PageRank of a lake's pages", _rank_arguments, _rank),
    "compact": ("rewrite a lake in few files, without superseded rows", lambda parser: None, _compact),
}
