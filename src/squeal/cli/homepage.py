from __future__ import annotations

import argparse

from squeal.apps.homepage import KINDS, METHODS
from squeal.cli.options import connect
from squeal.cli.report import Report


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="+", metavar="NAME", help="of one person or organisation")
    parser.add_argument("--hint", metavar="WORDS", help="what tells namesakes apart, such as a place or a subject")
    parser.add_argument("--method", choices=METHODS, help="thesis has the points of 1998")
    parser.add_argument(
        "--without",
        action="append",
        default=[],
        metavar="SOURCE",
        help=f"leave out a page, a host or a kind of evidence ({', '.join(KINDS)}); may be repeated",
    )
    parser.add_argument("--reasons", action="store_true", help="show a row for each reason, with its points")


def run(arguments: argparse.Namespace) -> int:
    with connect(arguments) as web, Report(arguments) as report:
        report.show_progress(lambda: "looking")
        name = " ".join(arguments.name)
        pages = web.homepage(name, arguments.hint, arguments.method, without=arguments.without, listener=report)
        if arguments.reasons:
            rows = [(page.rank, page.url, *reason) for page in pages for reason in page.reasons]
            report.table(["rank", "url", "points", "kind", "reason"], rows)
        else:
            report.table(["rank", "url", "score", "reason"], [(p.rank, p.url, p.score, p.reason) for p in pages])
        return report.summarize()
