from __future__ import annotations

import argparse
import time
from collections import Counter
from pathlib import Path

from squeal.apps.bookmarks import BookmarkCheck, BookmarkFinding
from squeal.cli import status
from squeal.cli.bookmarks.options import add_owner, add_sources
from squeal.cli.messages import say
from squeal.cli.options import connect
from squeal.cli.report import Report
from squeal.connection.checking import MIN_CONFIDENCE
from squeal.errors import ProgrammingError
from squeal.wording import counted

_OPTIONS = ("browser", "owner", "encoding", "output", "drop_dead", "drop_duplicates", "min_confidence", "ask_helpers")


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add_sources(parser, without="the owner's collection is checked")
    add_owner(parser)
    add("--output", "-o", type=Path, metavar="FILE", help="write a repaired copy: .html, .json or .xbel")
    add("--drop-dead", action="store_true", help="leave out of it those that are dead and were not repaired")
    add("--drop-duplicates", action="store_true", help="keep one bookmark of each page in it")
    add("--min-confidence", type=float, default=MIN_CONFIDENCE, metavar="P", help="of a repair (default: %(default)s)")
    add("--ask-helpers", action="store_true", help="send dead bookmarks' addresses and titles to the outside helpers")


def run(arguments: argparse.Namespace) -> int:
    if (arguments.drop_dead or arguments.drop_duplicates) and not arguments.output:
        raise ProgrammingError("bookmarks are dropped only from the repaired copy, so give --output FILE")
    began = time.monotonic()
    # A bookmark that was not reached is reported as unknown, and is kept as it is.
    with connect(arguments, allow_partial=True) as web, Report(arguments) as report:
        options = {name: getattr(arguments, name) for name in _OPTIONS}
        result = web.check_bookmarks(arguments.paths, listener=report, **options)
        report.table(list(BookmarkFinding._fields), result.findings)
    if not report.quiet:
        say(f"{_summary(result)}; {report.tally.fetched:,} fetched, {time.monotonic() - began:.2f} s")
        if arguments.output:
            written = counted(len(result.bookmarks), "bookmark")
            say(f"{arguments.output}: {written}, {result.repaired:,} repaired, {result.dropped:,} dropped")
        elif result.repaired:
            say(f"{result.repaired:,} can be repaired with --output FILE")
    return status.BROKEN_LINKS if result.dead else report.exit_status


def _summary(result: BookmarkCheck) -> str:
    counts = {**Counter(finding.verdict for finding in result.findings), "skipped": result.skipped}
    details = ", ".join(f"{number:,} {label}" for label, number in counts.items() if number)
    return f"{counted(result.checked + result.skipped, 'bookmark')}: {details or 'all alive'}"
