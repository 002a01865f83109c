"""For a study that gives several tables: the options to choose among them, and their output."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any, get_args, get_type_hints

from squeal.cli.report import Report


def add_output(parser: argparse.ArgumentParser, tables: Sequence[str]) -> None:
    add = parser.add_argument
    add("--random-seed", type=int, default=0, metavar="N", help="for every random choice (default: 0)")
    add(
        "--table",
        action="append",
        choices=[*tables, "all"],
        metavar="NAME",
        help=f"which to print: {', '.join(tables)} or all; can be repeated (default: {tables[0]})",
    )
    add("--plot", type=Path, metavar="FILE", help="also draw the results: .png, .svg or .pdf")


def show(report: Report, study: Any, wanted: Sequence[str] | None) -> int:
    """`study` is a named tuple of lists of named tuples. Their types give the columns of an empty table too."""
    types, wanted = get_type_hints(type(study)), wanted or study._fields[:1]
    for name in study._fields if "all" in wanted else wanted:
        report.table(list(get_args(types[name])[0]._fields), getattr(study, name))
    return report.summarize()
