from __future__ import annotations

import argparse
from pathlib import Path

from squeal.cli.options import connect
from squeal.cli.report import Report


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="later files see what earlier ones define")


def run(arguments: argparse.Namespace) -> int:
    with connect(arguments) as web, Report(arguments) as report:
        for path in arguments.files:
            if not web.run(path, report):
                break
        return report.summarize()
