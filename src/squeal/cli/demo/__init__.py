"""`squeal demo`: run a tour against a small bundled web, in a store that is thrown away afterwards."""

from __future__ import annotations

import argparse
import tempfile
import textwrap
from pathlib import Path

from squeal.cli import status
from squeal.cli.demo.repair import show_repair
from squeal.cli.demo.server import serving
from squeal.cli.report import Report
from squeal.cli.shell import converse
from squeal.connection import Connection
from squeal.settings import Settings


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--shell", action="store_true", help="explore that web yourself, instead of the tour")
    parser.set_defaults(format="table")


def run(arguments: argparse.Namespace) -> int:
    with tempfile.TemporaryDirectory() as folder, serving() as proxy:
        # The user's own settings could stop the tour, or send it elsewhere.
        settings = Settings(db=Path(folder, "demo.db"), proxy=proxy, delay=0, helpers=("local",))
        with Connection(settings) as web, Report(arguments) as report:
            if arguments.shell:
                return converse(web, report)
            _tour(web, report, folder)
    return status.COMPLETE


def _tour(web: Connection, report: Report, folder: str) -> None:
    stops = Path(__file__).with_name("tour.sql").read_text(encoding="utf-8").split("\n\n")
    print("A tour of four small sites, served on this machine. Nothing leaves it.")
    for number, stop in enumerate(stops, 1):
        caption, _, sql = stop.strip().partition("\n")
        print(f"\n{number}. {caption.removeprefix('-- ')}\n\n{textwrap.indent(sql, '    ')}\n", flush=True)
        report.reset()
        web.run(sql, report)
        report.summarize()
    show_repair(len(stops) + 1, web, report, folder)
    print("\nExplore these sites with `squeal demo --shell`, or try a real one:\n")
    print("    squeal query \"SELECT anchor, dest_url FROM link WHERE source_url = 'example.org'\"")
