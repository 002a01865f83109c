from __future__ import annotations

import argparse
from pathlib import Path

from squeal.cli import status
from squeal.cli.bookmarks.options import add_owner
from squeal.cli.messages import counted, say
from squeal.cli.options import connect
from squeal.formats.bookmarks.write import WRITERS


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", nargs="?", type=Path, default=Path("-"), metavar="FILE", help="default: standard output")
    add_owner(parser)
    add("--format", choices=WRITERS, default=argparse.SUPPRESS, help="default: by the file's extension, or html")
    add("--no-recommendations", dest="recommendations", action="store_false", help="leave out the open ones")


def run(arguments: argparse.Namespace) -> int:
    format = getattr(arguments, "format", None)
    with connect(arguments) as web:
        exported = web.export_bookmarks(
            arguments.file, owner=arguments.owner, format=format, recommendations=arguments.recommendations
        )
    if not getattr(arguments, "quiet", False):
        also = f" and {counted(exported.recommendations, 'recommendation')}" * bool(exported.recommendations)
        where = "standard output" if str(exported.path) == "-" else exported.path
        say(f"{where}: {counted(exported.bookmarks, 'bookmark')}{also}")
    return status.COMPLETE
