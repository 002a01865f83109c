from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from squeal.apps.bookmarks import ImportedBookmarks
from squeal.apps.bookmarks.sources import describe_skipped
from squeal.cli import status
from squeal.cli.bookmarks.options import add_owner, add_sources
from squeal.cli.messages import say
from squeal.cli.options import connect
from squeal.cli.report import Report
from squeal.errors import ProgrammingError
from squeal.wording import counted

if TYPE_CHECKING:
    from squeal.connection import Connection


def configure(parser: argparse.ArgumentParser) -> None:
    add_sources(parser, without="the browsers' profiles are listed")
    add_owner(parser)
    parser.add_argument("--replace", action="store_true", help="make the collection the same as what is read")


def run(arguments: argparse.Namespace) -> int:
    options = {name: getattr(arguments, name) for name in ("browser", "owner", "replace", "encoding")}
    with connect(arguments) as web, Report(arguments) as report:
        if arguments.paths or arguments.browser:
            describe(web.import_bookmarks(arguments.paths, **options), report)
        else:
            _list_profiles(web, report)
    return status.COMPLETE


def describe(result: ImportedBookmarks, report: Report) -> None:
    for notice in result.notices + describe_skipped(result.skipped):
        report.notice(notice)
    if not report.quiet:
        for file in result.files:
            say(f"{file.path}: {counted(file.entries, 'bookmark')} ({file.format})")
        updated = f" ({result.updated:,} of them updated)" * bool(result.updated)
        removed = f", {result.removed:,} removed" * bool(result.removed)
        say(f"{result.imported:,} imported{updated}, {sum(result.skipped.values()):,} skipped{removed}")


def _list_profiles(web: Connection, report: Report) -> None:
    if not (profiles := web.browser_profiles()):
        raise ProgrammingError("no browser profile was found; export the bookmarks as HTML, and give that file")
    report.table(["browser", "profile", "path"], [(browser, name, str(path)) for browser, name, path in profiles])
    report.notice(f"nothing was imported; choose with --browser {profiles[0].browser}, or BROWSER:PROFILE, or all")
