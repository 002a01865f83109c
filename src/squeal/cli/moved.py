from __future__ import annotations

import argparse

from squeal.apps.moved import METHODS
from squeal.cli.options import connect
from squeal.cli.report import Report


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("urls", nargs="+", metavar="URL", help="an address that no longer works")
    parser.add_argument("--hint", metavar="WORDS", help="the page's title, or words from it")
    parser.add_argument("--method", choices=METHODS, help="use one technique alone (default: all together)")


def run(arguments: argparse.Namespace) -> int:
    with connect(arguments) as web, Report(arguments) as report:
        report.show_progress(lambda: "looking")
        findings = web.trace_moves(arguments.urls, arguments.hint, arguments.method, listener=report)
        moves = [(move.old_url, move.url, move.confidence, move.reason) for found in findings for move in found.moves]
        report.table(["old_url", "url", "confidence", "reason"], moves)
        for notice in (notice for found in findings for notice in found.notices):
            report.notice(notice)
        return report.summarize()
