from __future__ import annotations

import argparse

from squeal.cli.options import connect
from squeal.cli.report import Report
from squeal.mining.mirrors import Mirror
from squeal.store.duplicates import THRESHOLD, Duplicate


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--threshold",
        type=float,
        default=THRESHOLD,
        metavar="X",
        help=f"the least similarity, from 0.1 to 1 (default: {THRESHOLD})",
    )
    parser.add_argument("--mirrors", action="store_true", help="list mirrored directory trees instead of pages")


def run(arguments: argparse.Namespace) -> int:
    with connect(arguments) as web, Report(arguments) as report:
        report.show_progress(lambda: "comparing pages")
        trees = web.mirrors(arguments.threshold)
        if arguments.mirrors:
            report.table(list(Mirror._fields), trees)
        else:
            report.table(list(Duplicate._fields), web.duplicates(arguments.threshold))
            if trees:
                report.notice(f"{trees[0].other_directory} mirrors {trees[0].directory}; --mirrors lists such trees")
        return report.summarize()
