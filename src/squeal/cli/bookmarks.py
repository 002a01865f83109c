"""Presenters for `bookmarks`."""

from __future__ import annotations

import io
import shlex
import sys
from collections import Counter
from pathlib import Path
from typing import Annotated

from squeal.apps.bookmarks import BookmarkFinding, describe_skipped
from squeal.cli.command import Run, command
from squeal.cli.terminal import BROKEN_LINKS, say
from squeal.connection import Connection
from squeal.connection.operation import Arg
from squeal.errors import Error, ProgrammingError
from squeal.formats.bookmarks.write import WRITERS
from squeal.formats.escaping import printable
from squeal.store.bookmarks import DEFAULT_OWNER
from squeal.wording import counted

_STDOUT = Path("-")
_COLUMNS = ("folder", "method", "score", "url", "title", "reason")


@command(Connection.import_bookmarks)
def import_bookmarks(run: Run, paths: list[str], browser: str | None) -> None:
    if not (paths or browser):
        _list_profiles(run)
        return
    result, report = run.call(run.web.import_bookmarks), run.report
    report.notice(*result.notices, *describe_skipped(result.skipped))
    for file in result.files:
        report.tell(f"{file.path}: {counted(file.entries, 'bookmark')} ({file.format})")
    updated = f" ({result.updated:,} of them updated)" * bool(result.updated)
    removed = f", {result.removed:,} removed" * bool(result.removed)
    report.tell(f"{result.imported:,} imported{updated}, {sum(result.skipped.values()):,} skipped{removed}")


def _list_profiles(run: Run) -> None:
    if not (profiles := run.web.browser_profiles()):
        raise ProgrammingError("no browser profile was found; export the bookmarks as HTML, and give that file")
    run.report.table(["browser", "profile", "path"], [(browser, name, str(path)) for browser, name, path in profiles])
    run.report.notice(f"nothing was imported; choose with --browser {profiles[0].browser}, or BROWSER:PROFILE, or all")


@command(Connection.export_bookmarks)
def export(
    run: Run,
    file: Annotated[Path, Arg("default: standard output", positional=True)] = _STDOUT,
    format: Annotated[str | None, Arg("default: by the file's extension, or html", choices=tuple(WRITERS))] = None,
) -> None:
    shown = io.BytesIO()  # a terminal must not get a title's control characters
    stdout = shown if sys.stdout.isatty() else sys.stdout.buffer
    exported = run.call(run.web.export_bookmarks, file=stdout if file == _STDOUT else file)
    sys.stdout.write(printable(shown.getvalue().decode()))
    also = f" and {counted(exported.recommendations, 'recommendation')}" * bool(exported.recommendations)
    where = "standard output" if file == _STDOUT else file
    run.report.tell(f"{where}: {counted(exported.bookmarks, 'bookmark')}{also}")


@command(Connection.check_bookmarks)
def check(
    run: Run,
    paths: list[str],
    browser: str | None,
    owner: str,
    output: str | None,
    drop_dead: bool,
    drop_duplicates: bool,
) -> int:
    if (drop_dead or drop_duplicates) and not output:
        raise ProgrammingError("bookmarks are dropped only from the repaired copy, so give --output FILE")
    run.settings["allow_partial"] = True  # a bookmark that was not reached is reported as unknown, and is kept as it is
    result, report = run.call(run.web.check_bookmarks), run.report
    report.has_faults = bool(result.dead)
    report.table(BookmarkFinding._fields, result.findings)
    counts = {**Counter(finding.verdict for finding in result.findings), "skipped": result.skipped}
    details = ", ".join(f"{number:,} {label}" for label, number in counts.items() if number)
    details = details or ("all alive" if result.checked else "nothing to check")
    total = counted(result.checked + result.skipped, "bookmark")
    report.tell(f"{total}: {details}; {report.tally.fetched:,} fetched, {report.elapsed}")
    if output:
        written = counted(len(result.bookmarks), "bookmark")
        report.tell(f"{Path(output)}: {written}, {result.repaired:,} repaired, {result.dropped:,} dropped")
        if (result.repaired or result.dropped) and not (paths or browser):
            whose = f" --owner {shlex.quote(owner)}" * (owner != DEFAULT_OWNER)
            adopt = f"squeal bookmarks import --replace {shlex.quote(output)}{whose}"
            report.tell(f"the stored collection is as it was; to make it the same as the copy: {adopt}")
    elif result.repaired:
        report.tell(f"{result.repaired:,} can be repaired with --output FILE")
    return BROKEN_LINKS if result.dead else report.exit_status


@command(Connection.recommend)
def recommend(
    run: Run,
    only_list: Annotated[bool, Arg("instead of a cycle, show those that are still open", flag="--list")] = False,
) -> int:
    found = run.call(run.web.recommendations) if only_list else run.call(run.web.recommend)
    run.report.records(found, (*_COLUMNS, "cycle", "feedback") if only_list else _COLUMNS)
    return run.report.summarize()


@command(Connection.watch_bookmarks)
def watch(run: Run) -> None:
    report = run.report
    for night in run.call(run.web.watch_bookmarks):
        if error := night.error:
            say(f"the cycle failed: {error if isinstance(error, Error) else repr(error)}")
        elif (found := night.recommendations) is not None:
            report.records(found, _COLUMNS)
            # Not the usual summary, whose seconds would count the wait.
            report.tell(f"{counted(len(found), 'recommendation')}, {report.tally.fetched:,} fetched")
        report.tell(f"next cycle at {night.next_at:%Y-%m-%d %H:%M}; Ctrl-C stops")
        report.reset()
