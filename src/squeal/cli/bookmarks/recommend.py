from __future__ import annotations

import argparse
from collections.abc import Iterable
from typing import Any

from squeal.apps.recommend import ACTIONS, METHODS
from squeal.cli.options import connect, positive
from squeal.cli.report import Report
from squeal.store.bookmarks import DEFAULT_OWNER
from squeal.store.recommendations import Recommendation

_COLUMNS = ["folder", "method", "score", "url", "title", "reason"]


def configure(parser: argparse.ArgumentParser) -> None:
    add_cycle_options(parser)
    group = parser.add_argument_group("instead of a cycle")
    group.add_argument("--list", action="store_true", help="show the recommendations that are still open")
    for action, meaning in {
        "add": "keep these as bookmarks, in the folder that they were recommended for or in --folder",
        "delete": "turn these down",
        "read": "say that you read these",
    }.items():
        group.add_argument(f"--{action}", nargs="+", action="extend", default=[], metavar="URL", help=meaning)


def add_cycle_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--owner", default=DEFAULT_OWNER, metavar="NAME", help="whose bookmarks (default: me)")
    parser.add_argument("--folder", metavar="NAME", help="only for this top-level folder")
    parser.add_argument("--method", choices=METHODS, help="the default is content and links")
    parser.add_argument(
        "--limit", type=positive, default=10, metavar="N", help="pages for each folder by each method (default: 10)"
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
        judged = [web.feedback(url, action, owner, folder) for action in ACTIONS for url in getattr(arguments, action)]
        if arguments.list:
            waiting = [one for one in web.recommendations(owner) if folder in (None, one.folder)]
            show(report, waiting, "cycle", "feedback")
            if not waiting:
                report.notice(f"{owner!r} has no open recommendations" + f" for the folder {folder!r}" * bool(folder))
        elif judged:
            report.table(["url", "feedback"], [(one.url, one.feedback) for one in judged])
        else:
            show(report, web.recommend(listener=report, **cycle_options(arguments)))
        return report.summarize()
