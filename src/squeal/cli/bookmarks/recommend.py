from __future__ import annotations

import argparse
from collections.abc import Iterable
from typing import Any

from squeal.apps.recommend import METHODS
from squeal.cli.bookmarks.options import add_owner
from squeal.cli.options import connect, positive
from squeal.cli.report import Report
from squeal.store.recommendations import Recommendation

_COLUMNS = ["folder", "method", "score", "url", "title", "reason"]


def configure(parser: argparse.ArgumentParser) -> None:
    add_cycle_options(parser)
    parser.add_argument("--list", action="store_true", help="instead of a cycle, show those that are still open")


def add_cycle_options(parser: argparse.ArgumentParser) -> None:
    add_owner(parser)
    parser.add_argument("--folder", metavar="NAME", help="only for this top-level folder")
    parser.add_argument("--method", choices=METHODS, help="the default is content and links")
    parser.add_argument(
        "--limit",
        "-n",
        type=positive,
        default=10,
        metavar="N",
        help="pages for each folder by each method (default: 10)",
    )
    parser.add_argument("--ask-helpers", action="store_true", help="send each folder's keywords to search helpers")


def cycle_options(arguments: argparse.Namespace) -> dict[str, Any]:
    return {name: getattr(arguments, name) for name in ("owner", "method", "folder", "limit", "ask_helpers")}


def show(report: Report, found: Iterable[Recommendation], *more_columns: str) -> None:
    columns = [*_COLUMNS, *more_columns]
    report.table(columns, [tuple(getattr(one, column) for column in columns) for one in found])


def run(arguments: argparse.Namespace) -> int:
    owner, folder = arguments.owner, arguments.folder
    with connect(arguments) as web, Report(arguments) as report:
        if arguments.list:
            waiting = [one for one in web.recommendations(owner=owner) if folder in (None, one.folder)]
            show(report, waiting, "cycle", "feedback")
            if not waiting:
                report.notice(f"{owner!r} has no open recommendations" + f" for the folder {folder!r}" * bool(folder))
        else:
            show(report, web.recommend(listener=report, **cycle_options(arguments)))
        return report.summarize()
