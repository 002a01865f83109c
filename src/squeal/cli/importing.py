from __future__ import annotations

import argparse
import shlex
import time
from pathlib import Path
from typing import TYPE_CHECKING

from squeal.cli.messages import say
from squeal.cli.options import connect
from squeal.cli.report import Report
from squeal.errors import ProgrammingError
from squeal.formats.archives.containers import is_archive
from squeal.formats.bookmarks.read import looks_like_bookmarks
from squeal.pages.job import Tally
from squeal.wording import counted

if TYPE_CHECKING:
    from squeal.connection import Connection

_READING_OPTIONS = ("sheet", "header", "delimiter", "encoding")


class _Progress(Report):
    def fetching(self, tally: Tally) -> None:
        self.show_progress(lambda: f"{counted(tally.fetched, 'capture')} read")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="- reads a table from standard input")
    parser.add_argument("--table", metavar="NAME", help="default: the file's name. Several files go into one table")
    parser.add_argument("--sheet", metavar="NAME", help="of a workbook; default: the first that is not empty")
    parser.add_argument(
        "--header", action=argparse.BooleanOptionalAction, help="whether the first row names the columns"
    )
    parser.add_argument("--delimiter", metavar="C", help="default: detected")
    parser.add_argument("--encoding", metavar="E", help="default: detected")
    existing = parser.add_mutually_exclusive_group()
    for choice, meaning in (
        ("replace", "replace the table if it exists"),
        ("append", "add to the table if it exists"),
    ):
        existing.add_argument(f"--{choice}", dest="if_exists", action="store_const", const=choice, help=meaning)


def run(arguments: argparse.Namespace) -> int:
    archives = [path for path in arguments.files if is_archive(path)]
    tables = [path for path in arguments.files if path not in archives]
    if bookmarks := next(filter(looks_like_bookmarks, tables), None):
        command = f"squeal bookmarks import {shlex.quote(str(bookmarks))}"
        raise ProgrammingError(f"{bookmarks} holds bookmarks; read them with: {command}")
    if not tables and any(getattr(arguments, name) is not None for name in ("table", "if_exists", *_READING_OPTIONS)):
        raise ProgrammingError(
            f"{archives[0]} is a web archive, and is read as pages; the options given are for tables"
        )
    # A damaged archive is reported, and the next one is still read.
    with connect(arguments, allow_partial=True) as web, _Progress(arguments) as report:
        for path in archives:
            _import_archive(web, path, report, getattr(arguments, "quiet", False))
        for number, path in enumerate(tables):
            _import_table(web, path, arguments, is_first=not number)
        return report.exit_status


def _import_archive(web: Connection, path: Path, report: Report, quiet: bool) -> None:
    from squeal.apps.archives.importing import describe_skipped

    began = time.monotonic()
    archive = web.import_archive(path, listener=report)
    for skipped in describe_skipped(archive.skipped):
        report.notice(f"{path}: {skipped}")
    if not quiet:
        read = f"{counted(archive.pages, 'page')} from {counted(archive.captures, 'capture')}"
        say(f"{path}: {read}, {sum(archive.skipped.values()):,} skipped, {time.monotonic() - began:.2f} s")


def _import_table(web: Connection, path: Path, arguments: argparse.Namespace, is_first: bool) -> None:
    options = {name: getattr(arguments, name) for name in _READING_OPTIONS}
    options["if_exists"] = "append" if arguments.table and not is_first else arguments.if_exists or "fail"
    table = web.import_table(path, arguments.table, **options)
    for notice in table.notices:
        say(f"note: {path}: {notice}")
    say(f"{path}: {counted(table.rows, 'row')} into {table.name}({', '.join(table.columns)})")
