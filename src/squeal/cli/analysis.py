"""Presenters for the questions about stored pages."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable
from typing import Annotated, Any, TextIO

from squeal.apps.search import SearchResult
from squeal.cli.command import Run, command
from squeal.cli.report import Report
from squeal.connection import Connection
from squeal.connection.operation import Arg
from squeal.formats.escaping import printable
from squeal.language.listener import GatheringListener


class _SearchReport(Report):
    """On a terminal, results read better as paragraphs than as a table."""

    def write(
        self, columns: list[str], rows: Iterable[tuple[Any, ...]], format: str, out: TextIO, width: int | None
    ) -> None:
        if format != "table" or width is None:
            return super().write(columns, rows, format, out, width)
        for result in map(SearchResult._make, rows):
            heading = f"{result.rank:>2}. {result.title or '(not fetched yet)'}"
            passage = textwrap.wrap(result.snippet or "", min(width, 100) - 4)
            lines = [heading, f"{result.url}  [{result.helper}]", *passage]
            print(printable("\n    ".join(lines)), end="\n\n", file=out)
        return None


@command(Connection.search, report=_SearchReport)
def search(run: Run) -> int:
    run.show(run.web.search)
    return run.report.summarize()


@command(Connection.duplicates)
def duplicates(
    run: Run, threshold: float, mirrors: Annotated[bool, Arg("list mirrored directory trees instead of pages")] = False
) -> int:
    run.show(run.web.mirrors if mirrors else run.web.duplicates)
    # The user did not ask for mirrors, so the notice that there are none goes to another listener.
    if not mirrors and (trees := run.web.mirrors(threshold, listener=GatheringListener())):
        run.report.notice(f"{trees[0].other_directory} mirrors {trees[0].directory}; --mirrors lists such trees")
    return run.report.summarize()


@command(Connection.diff)
def diff(
    run: Run, url: str, whole_site: Annotated[bool, Arg("list the changed pages of the URL's site or folder")] = False
) -> None:
    """Show what changed between two versions of a page, or on a site."""
    if whole_site:
        run.show(run.web.changes, site=url)
        return
    found = run.call(run.web.diff)
    changes = {"text": found.lines, "link added": found.links_added, "link removed": found.links_removed}
    rows = [(kind, line) for kind, lines in changes.items() for line in lines]
    rows += [(change.field, change.detail) for change in found.fields]
    if run.report.format:
        run.report.table(["kind", "line"], rows)
    else:
        for kind, line in rows:
            print(printable(line if kind == "text" else f"{kind}: {line}"))
