from __future__ import annotations

import argparse
from pathlib import Path

from squeal.cli.options import connect, positive
from squeal.cli.report import Report


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("size", type=positive, nargs="?", default=70, metavar="PEERS", help="how many to simulate (default: 70)")
    add(
        "--routing",
        action="append",
        default=[],
        metavar="NAME",
        help="learned, profiles-only, greedy or random-known; can be repeated (default: all)",
    )
    add("--rounds", type=positive, default=20, metavar="N", help="queries by each peer (default: 20)")
    add("--step", type=positive, metavar="N", help="rounds from one row to the next (default: a quarter of them)")
    add("--neighbours", type=positive, default=3, metavar="N", help="peers that each one asks (default: 3)")
    add("--ttl", type=positive, default=2, metavar="N", help="hops that a query makes (default: 2)")
    add("--pages-per-peer", type=positive, metavar="N", help="(default: enough for two copies of a page)")
    add("--random-seed", type=int, default=0, metavar="N", help="for slices, queries and choices (default: 0)")
    add("--plot", type=Path, metavar="FILE", help="also draw the curves: .png, .svg or .pdf")


def run(arguments: argparse.Namespace) -> int:
    names = ("rounds", "step", "neighbours", "ttl", "pages_per_peer", "random_seed", "plot")
    options = {name: getattr(arguments, name) for name in names}
    with connect(arguments) as web, Report(arguments) as report:
        report.status("reading the pages")
        points = web.study_peers(arguments.size, arguments.routing, listener=report, **options)
        report.table(list(points[0]._fields), points)
        return report.summarize()
