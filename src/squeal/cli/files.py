"""Presenters for `import` and `export`."""

from __future__ import annotations

import shlex
import time
from pathlib import Path
from typing import Annotated

from squeal.cli.command import Run, command
from squeal.cli.report import Report
from squeal.cli.terminal import say
from squeal.connection import Connection
from squeal.connection.operation import Arg
from squeal.errors import ProgrammingError
from squeal.pages.job import Tally
from squeal.wording import counted

_FOR_TABLES = ("table", "sheet", "header", "delimiter", "encoding")


class _ImportReport(Report):
    def fetching(self, tally: Tally) -> None:
        self.show_progress(lambda: f"{counted(tally.fetched, 'capture')} read")


@command(Connection.import_table, without=("path", "if_exists"), report=_ImportReport)
def import_files(
    run: Run,
    files: Annotated[list[Path], Arg("- reads a table from standard input")],
    table: str | None,
    replace: Annotated[bool, Arg("replace the table if it exists")] = False,
    append: Annotated[bool, Arg("add to the table if it exists")] = False,
) -> int:
    """Read web archives as pages, and spreadsheets or lists of URLs as tables."""
    from squeal.formats.archives.records import is_archive
    from squeal.formats.bookmarks.read import looks_like_bookmarks

    if replace and append:
        raise ProgrammingError("argument --append: not allowed with argument --replace\nSee squeal import --help.")
    archives = [path for path in files if is_archive(path)]
    tables = [path for path in files if path not in archives]
    if bookmarks := next(filter(looks_like_bookmarks, tables), None):
        instead = f"squeal bookmarks import {shlex.quote(str(bookmarks))}"
        raise ProgrammingError(f"{bookmarks} holds bookmarks; read them with: {instead}")
    if not tables and (replace or append or any(run.values[name] is not None for name in _FOR_TABLES)):
        raise ProgrammingError(
            f"{archives[0]} is a web archive, and is read as pages; the options given are for tables"
        )
    for path in archives:  # a damaged one is reported, and the next is still read
        _import_archive(run, path)
    for number, path in enumerate(tables):
        if_exists = "append" if append or (table and number) else "replace" if replace else "fail"
        done = run.call(run.web.import_table, path=path, if_exists=if_exists)
        for notice in done.notices:
            say(f"note: {path}: {notice}")
        say(f"{path}: {counted(done.rows, 'row')} into {done.name}({', '.join(done.columns)})")
    return run.report.exit_status


def _import_archive(run: Run, path: Path) -> None:
    from squeal.apps.archives.importing import describe_skipped

    began = time.monotonic()
    archive = run.call(run.web.import_archive, path=path)
    run.report.notice(*(f"{path}: {skipped}" for skipped in describe_skipped(archive.skipped)))
    read = f"{counted(archive.pages, 'page')} from {counted(archive.captures, 'capture')}"
    run.report.tell(f"{path}: {read}, {sum(archive.skipped.values()):,} skipped, {time.monotonic() - began:.2f} s")


@command(Connection.export)
def export(run: Run, path: str) -> int:
    run.report.status(f"writing {path}")
    exported = run.call(run.web.export)
    written = ", ".join(counted(number, noun) for noun, number in exported.counts.items())
    run.report.tell(f"{exported.path}: {written}, {run.report.elapsed}")
    return run.report.exit_status
