from __future__ import annotations

import argparse
from pathlib import Path

from squeal.cli.options import connect, positive
from squeal.cli.report import Report
from squeal.crawl.scope import SCOPES
from squeal.crawl.topical.strategies import STRATEGIES


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("topics", type=Path, metavar="TOPICS", help="JSON lines or a table, with topic, seeds and targets")
    add(
        "--strategy",
        action="append",
        default=[],
        metavar="NAME[:N]",
        help=f"one to compare, with N pages in a round; can be repeated (default: all of {', '.join(STRATEGIES)})",
    )
    add("--max-pages", type=positive, default=200, metavar="N", help="for each crawl (default: 200)")
    add("--step", type=positive, metavar="N", help="pages from one row to the next (default: a quarter of them)")
    add("--scope", choices=SCOPES, default="any", help="as for crawl (default: any)")
    add("--random-seed", type=int, default=0, metavar="N", help="for the choices of infospiders (default: 0)")
    add("--plot", type=Path, metavar="FILE", help="also draw the curves: .png, .svg or .pdf")


def run(arguments: argparse.Namespace) -> int:
    options = {name: getattr(arguments, name) for name in ("max_pages", "step", "scope", "random_seed", "plot")}
    with connect(arguments) as web, Report(arguments) as report:
        report.status("reading the pages")
        points = web.study_crawlers(arguments.topics, arguments.strategy, listener=report, **options)
        report.table(list(points[0]._fields), points)
        return report.summarize()
