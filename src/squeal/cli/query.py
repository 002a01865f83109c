from __future__ import annotations

import argparse
import sys

from squeal.cli.options import connect
from squeal.cli.report import Report
from squeal.errors import ProgrammingError
from squeal.language.files import decode_program


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("sql", metavar="SQL", help="one or more statements; - reads them from standard input")
    parser.add_argument(
        "--param",
        "-p",
        action="append",
        default=[],
        metavar="VALUE",
        help="text for the next ? in the statement",
    )
    parser.epilog = """Example: squeal query "SELECT anchor, dest_url FROM link WHERE source_url = 'example.org'" """


def statements(arguments: argparse.Namespace) -> str:
    sql: str = decode_program(sys.stdin.buffer.read(), "standard input") if arguments.sql == "-" else arguments.sql
    if not sql.strip(" \t\r\n;"):
        raise ProgrammingError("there is no statement to run")
    return sql


def run(arguments: argparse.Namespace) -> int:
    sql = statements(arguments)
    with connect(arguments) as web, Report(arguments) as report:
        web.run(sql, report, arguments.param)
        return report.summarize()
