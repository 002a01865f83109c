from __future__ import annotations

import argparse

from squeal.apps.rank import METHODS, RankedPage
from squeal.cli.options import connect, positive
from squeal.cli.report import Report


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--method", choices=METHODS, default="pagerank", help="default: pagerank")
    parser.add_argument(
        "--from",
        dest="starts",
        action="extend",
        nargs="+",
        default=[],
        metavar="URL",
        help="personalise PageRank: rank as seen from these stored pages",
    )
    parser.add_argument("--limit", "-n", type=positive, default=20, metavar="N", help="pages to show (default: 20)")


def run(arguments: argparse.Namespace) -> int:
    with connect(arguments) as web, Report(arguments) as report:
        report.show_progress(lambda: "ranking")
        pages = web.rank(arguments.method, arguments.starts, limit=arguments.limit, listener=report)
        report.table(list(RankedPage._fields), pages)
        return report.summarize()
