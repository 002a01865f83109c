from __future__ import annotations

import argparse

from squeal.cli import status
from squeal.cli.options import connect
from squeal.cli.report import Report
from squeal.formats.terminal import printable


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("url", metavar="URL", help="a stored page")
    parser.add_argument("--since", metavar="DATE", help="the old time, or an age such as 7d (default: a version back)")
    parser.add_argument("--until", metavar="DATE", help="the new version's time (default: the latest)")
    parser.add_argument("--whole-site", action="store_true", help="list the changed pages of the URL's site or folder")
    parser.add_argument("--source", action="store_true", help="compare the source instead of the visible text")


def run(arguments: argparse.Namespace) -> int:
    with connect(arguments) as web, Report(arguments) as report:
        if arguments.whole_site:
            changed = web.changes(arguments.url, arguments.since, arguments.until, listener=report)
            report.table(["url", "change", "detail"], changed)
            return status.COMPLETE
        diff = web.diff(arguments.url, arguments.since, arguments.until, source=arguments.source, listener=report)
        changes = {"text": diff.lines, "link added": diff.links_added, "link removed": diff.links_removed}
        rows = [(kind, line) for kind, lines in changes.items() for line in lines]
        if "format" in arguments:
            report.table(["kind", "line"], rows)
        else:
            for kind, line in rows:
                print(printable(line if kind == "text" else f"{kind}: {line}"))
    return status.COMPLETE
