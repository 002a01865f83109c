from __future__ import annotations

import argparse
from pathlib import Path

from squeal.cli.options import connect, positive
from squeal.cli.report import Report
from squeal.cli.study.tables import add_output, show

TABLES = ("summary", "correlations", "distributions", "maps", "rankings", "distance", "links", "navigation")


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--categories", type=Path, metavar="FILE", help="JSON lines, CSV or xlsx, with url and category")
    add("--sample", type=positive, default=500, metavar="N", help="pages to compare with all others (default: 500)")
    add("--depth", type=positive, default=3, metavar="N", help="links to follow from each of them (default: 3)")
    add_output(parser, TABLES)


def run(arguments: argparse.Namespace) -> int:
    options = {name: getattr(arguments, name) for name in ("categories", "sample", "depth", "random_seed", "plot")}
    with connect(arguments) as web, Report(arguments) as report:
        report.status("reading the pages")
        return show(report, web.study_locality(listener=report, **options), arguments.table)
