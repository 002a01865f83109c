from __future__ import annotations

import argparse

from squeal.apps.recommend import ACTIONS
from squeal.cli.bookmarks.options import add_owner
from squeal.cli.options import connect
from squeal.cli.report import Report


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "rating",
        metavar="ACTION",
        choices=ACTIONS,
        help="add them as bookmarks, delete them, or say that you read them",
    )
    add("urls", nargs="+", metavar="URL", help="pages that were recommended")
    add_owner(parser)
    add("--folder", metavar="A/B", help="where to add them (default: the folder that each was recommended for)")


def run(arguments: argparse.Namespace) -> int:
    options = {"owner": arguments.owner, "folder": arguments.folder}
    with connect(arguments) as web, Report(arguments) as report:
        web.execute("BEGIN IMMEDIATE")  # so that one wrong URL leaves the others as they were
        rated = [web.rate_recommendation(url, arguments.rating, **options) for url in arguments.urls]
        web.commit()
        report.table(["url", "feedback"], [(one.url, one.feedback) for one in rated])
        return report.summarize()
