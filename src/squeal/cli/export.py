from __future__ import annotations

import argparse
import time
from pathlib import Path

from squeal.cli.messages import say
from squeal.cli.options import connect
from squeal.cli.report import Report
from squeal.wording import counted


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", type=Path, metavar="FILE", help="ends in .warc[.gz], .parquet, .graphml, .gexf or .lake"
    )
    warc = parser.add_argument_group("WARC")
    warc.add_argument("--site", metavar="SITE", help="only a host with its subdomains, or the URLs under a URL")
    warc.add_argument("--since", metavar="DATE", help="only what was new or changed from this day or time on (UTC)")
    warc.add_argument("--latest", action="store_true", help="only the latest capture of each URL")
    parquet = parser.add_argument_group("Parquet")
    parquet.add_argument("--table", metavar="NAME", help="what is stored of a relation, or your table (default: page)")
    parquet.add_argument("--query", metavar="SQL", help="the answer to this, fetching what it needs")
    graphs = parser.add_argument_group("GraphML and GEXF")
    graphs.add_argument("--by", choices=("page", "site"), help="what a node is (default: page)")


def run(arguments: argparse.Namespace) -> int:
    options = {name: getattr(arguments, name) for name in ("site", "since", "latest", "table", "query", "by")}
    began = time.monotonic()
    with connect(arguments) as web, Report(arguments) as report:
        report.show_progress(lambda: f"writing {arguments.file}")
        exported = web.export(arguments.file, listener=report, **options)
    if not getattr(arguments, "quiet", False):
        written = ", ".join(counted(number, noun) for noun, number in exported.counts.items())
        say(f"{exported.path}: {written}, {time.monotonic() - began:.2f} s")
    return report.exit_status
