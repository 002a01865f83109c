"""The presenter of `squeal watch`."""

from __future__ import annotations

import io
import os
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Annotated, Any, TextIO

from squeal.cli.command import Run, command
from squeal.cli.programs import Param, read_statements
from squeal.cli.report import Report
from squeal.cli.terminal import COMPLETE, say
from squeal.connection import Connection
from squeal.connection.operation import Arg
from squeal.errors import Error, ProgrammingError
from squeal.formats.escaping import printable

if TYPE_CHECKING:
    from squeal.apps.watch.run import WatchRun

_EXAMPLE = """Example: squeal watch "SELECT url, title FROM feed_entry WHERE feed_url = 'example.org'" --key url"""


class _WatchReport(Report):
    """The runs of a loop add to one CSV or TSV table, so a header is not repeated."""

    _header: list[str] | None = None

    def write(
        self, columns: list[str], rows: Iterable[tuple[Any, ...]], format: str, out: TextIO, width: int | None
    ) -> None:
        if columns != self._header or format not in ("csv", "tsv"):
            self._header = columns
            return super().write(columns, rows, format, out, width)
        header, table = io.StringIO(), io.StringIO()
        super().write(columns, [], format, header, width)
        super().write(columns, rows, format, table, width)
        text = table.getvalue().removeprefix(header.getvalue())
        out.write(printable(text) if out.isatty() else text)
        return None


@command(Connection.watch, without=["parameters"], report=_WatchReport, epilog=_EXAMPLE)
def watch(
    run: Run,
    sql: Annotated[str | None, Arg("one SELECT; - reads it from standard input", positional=True)] = None,
    key: Annotated[Sequence[str], Arg("the column that identifies a row; repeat it, or use commas", "COLUMN")] = (),
    param: Param = (),
    once: Annotated[bool, Arg("run once and exit, which is the default")] = False,
    every: Annotated[str | None, Arg("run again after each such pause, as in 30m, until Ctrl-C", "INTERVAL")] = None,
    only_list: Annotated[bool, Arg("list the watches instead", flag="--list")] = False,
    forget: Annotated[str | None, Arg("drop this watch and its history instead", "NAME")] = None,
    webhook: str | None = None,
) -> int:
    if [sql is not None, only_list, forget is not None].count(True) != 1:
        raise ProgrammingError("give one of: a query with --key, --list, or --forget NAME")
    if once and every is not None:
        raise ProgrammingError("give either --once or --every")
    if forget is not None:
        run.web.forget_watch(forget)
        run.report.tell(f"the watch {forget} is forgotten")
        return COMPLETE
    if sql is None:
        run.show(run.web.watches)
        return COMPLETE
    given: dict[str, Any] = {
        "sql": read_statements(sql),
        "parameters": param,
        "webhook": (os.environ.get("SQUEAL_WEBHOOK") or None) if webhook is None else webhook,
    }
    if every is None:
        # Cron sends mail if there is any output, so --quiet leaves out even the header of an empty table.
        even_if_empty = bool(run.report.format) or not run.report.quiet
        _show(run.report, run.call(run.web.watch, **given), even_if_empty)
        return run.report.exit_status
    for cycle in run.call(run.web.watch_every, interval=every, **given):
        if cycle.run:
            _show(run.report, cycle.run, even_if_empty=False)
        else:
            say(f"the run failed: {cycle.error if isinstance(cycle.error, Error) else repr(cycle.error)}")
        run.report.tell(f"next run at {cycle.next_at.astimezone():%Y-%m-%d %H:%M:%S}; Ctrl-C stops")
        run.report.reset()
    return COMPLETE


def _show(report: Report, found: WatchRun, even_if_empty: bool) -> None:
    if found.rows or (even_if_empty and (found.columns or report.format == "json")):
        report.table(found.columns, found.rows)
    if found.columns and not found.is_baseline:
        counts = Counter(change.change for change in found.changes)
        summary = ", ".join(f"{count:,} {change}" for change, count in counts.items())
        nothing = "no change is known" if found.failures else "no change"
        report.tell(f"watch {found.name}: {summary or nothing}; {report.page_counts}")
