from __future__ import annotations

import argparse

from squeal.apps.similar import METHODS, SimilarPage, Variations
from squeal.cli.options import connect, positive
from squeal.cli.report import Report


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("urls", nargs="+", metavar="URL", help="a seed; several are taken together")
    parser.add_argument("--method", choices=METHODS, help="the default mixes links and text")
    parser.add_argument("--limit", "-n", type=positive, default=10, metavar="N", help="pages to show (default: 10)")
    parser.add_argument("--keyword", metavar="WORDS", help="only pages whose text has these words, in this order")
    parser.add_argument("--link-back", action="store_true", help="only pages that link to a seed")
    parser.add_argument("--other-sites", action="store_true", help="leave out the seeds' own sites")
    parser.add_argument("--by-host", action="store_true", help="show hosts, with the sum of their pages' scores")


def run(arguments: argparse.Namespace) -> int:
    variations = {name: getattr(arguments, name) for name in Variations._fields}
    with connect(arguments) as web, Report(arguments) as report:
        report.show_progress(lambda: "comparing")
        pages = web.similar(arguments.urls, arguments.method, limit=arguments.limit, listener=report, **variations)
        report.table(list(SimilarPage._fields), pages)
        return report.summarize()
