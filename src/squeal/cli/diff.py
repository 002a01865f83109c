from __future__ import annotations

import argparse

from squeal.cli import status
from squeal.cli.options import connect
from squeal.cli.report import Report
from squeal.formats.terminal import printable


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("url", metavar="URL")
    parser.add_argument("--from", dest="since", metavar="DATE", help="the old version's time (default: the one before)")
    parser.add_argument("--to", dest="until", metavar="DATE", help="the new version's time (default: the latest)")
    parser.add_argument("--source", action="store_true", help="compare the source instead of the visible text")


def run(arguments: argparse.Namespace) -> int:
    with connect(arguments) as web, Report(arguments) as report:
        diff = web.diff(arguments.url, arguments.since, arguments.until, source=arguments.source, listener=report)
        changes = {"text": diff.lines, "link added": diff.links_added, "link removed": diff.links_removed}
        rows = [(kind, line) for kind, lines in changes.items() for line in lines]
        if "format" in arguments:
            report.table(["kind", "line"], rows)
        else:
            for kind, line in rows:
                print(printable(line if kind == "text" else f"{kind}: {line}"))
    return status.COMPLETE
