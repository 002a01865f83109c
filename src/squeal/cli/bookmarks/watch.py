from __future__ import annotations

import argparse

from squeal.cli import status
from squeal.cli.bookmarks.recommend import add_cycle_options, cycle_options, show
from squeal.cli.messages import say
from squeal.cli.options import connect
from squeal.cli.report import Report
from squeal.errors import Error
from squeal.wording import counted


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--at", default="00:00", metavar="HH:MM", help="the local time of a cycle (default: 00:00)")
    add_cycle_options(parser)


def run(arguments: argparse.Namespace) -> int:
    with connect(arguments) as web, Report(arguments) as report:
        for night in web.watch_bookmarks(at=arguments.at, listener=report, **cycle_options(arguments)):
            if error := night.error:
                say(f"the cycle failed: {error if isinstance(error, Error) else repr(error)}")
            elif (found := night.recommendations) is not None:
                show(report, found)
                if not report.quiet:  # not the usual summary, whose seconds would count the wait
                    say(f"{counted(len(found), 'recommendation')}, {report.tally.fetched:,} fetched")
            if not report.quiet:
                say(f"next cycle at {night.next_at:%Y-%m-%d %H:%M}; Ctrl-C stops")
            report.reset()
    return status.COMPLETE
