from __future__ import annotations

import argparse
from pathlib import Path

from squeal.cli import status
from squeal.cli.messages import counted, say
from squeal.cli.options import connect


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="- reads standard input")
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
    options = {name: getattr(arguments, name) for name in ("sheet", "header", "delimiter", "encoding")}
    with connect(arguments) as web:
        for number, path in enumerate(arguments.files):
            options["if_exists"] = "append" if number and arguments.table else arguments.if_exists or "fail"
            table = web.import_table(path, arguments.table, **options)
            for notice in table.notices:
                say(f"note: {path}: {notice}")
            say(f"{path}: {counted(table.rows, 'row')} into {table.name}({', '.join(table.columns)})")
    return status.COMPLETE
