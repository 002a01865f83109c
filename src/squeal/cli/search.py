from __future__ import annotations

import argparse
import textwrap
from collections.abc import Iterable
from typing import Any, TextIO

from squeal.apps.search import SEARCH, SearchResult
from squeal.cli.options import connect, positive
from squeal.cli.report import Report
from squeal.formats.terminal import printable


class _Results(Report):
    """On a terminal, results read better as paragraphs than as a table."""

    def write(
        self, columns: list[str], rows: Iterable[tuple[Any, ...]], format: str, out: TextIO, width: int | None
    ) -> None:
        if format != "table" or width is None:
            return super().write(columns, rows, format, out, width)
        for result in map(SearchResult._make, rows):
            passage = textwrap.wrap(result.snippet or "", min(width, 100) - 4)
            lines = [
                f"{result.rank:>2}. {result.title or '(not fetched yet)'}",
                f"{result.url}  [{result.helper}]",
                *passage,
            ]
            print(printable("\n    ".join(lines)), end="\n\n", file=out)
        return None


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("words", nargs="+", metavar="WORDS", help="all must occur; '\"two words\"' is a phrase")
    parser.add_argument("--limit", "-n", type=positive, default=10, metavar="N", help="results to show (default: 10)")


def run(arguments: argparse.Namespace) -> int:
    with connect(arguments) as web, _Results(arguments) as report:
        web.run(SEARCH, report, [" ".join(arguments.words), arguments.limit])
        return report.summarize()
