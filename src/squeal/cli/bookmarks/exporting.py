from __future__ import annotations

import argparse
import io
import sys
from pathlib import Path

from squeal.cli import status
from squeal.cli.bookmarks.options import add_owner
from squeal.cli.messages import say
from squeal.cli.options import connect
from squeal.formats.bookmarks.write import WRITERS
from squeal.formats.terminal import printable
from squeal.wording import counted


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", nargs="?", type=Path, default=Path("-"), metavar="FILE", help="default: standard output")
    add_owner(parser)
    add("--format", choices=WRITERS, default=argparse.SUPPRESS, help="default: by the file's extension, or html")
    add("--no-recommendations", dest="recommendations", action="store_false", help="leave out the open ones")


def run(arguments: argparse.Namespace) -> int:
    format = getattr(arguments, "format", None)
    to_stdout = str(arguments.file) == "-"
    shown = io.BytesIO()  # a terminal must not get a title's control characters
    file = (shown if sys.stdout.isatty() else sys.stdout.buffer) if to_stdout else arguments.file
    with connect(arguments) as web:
        exported = web.export_bookmarks(
            file, owner=arguments.owner, format=format, recommendations=arguments.recommendations
        )
    sys.stdout.write(printable(shown.getvalue().decode()))
    if not getattr(arguments, "quiet", False):
        also = f" and {counted(exported.recommendations, 'recommendation')}" * bool(exported.recommendations)
        where = "standard output" if to_stdout else arguments.file
        say(f"{where}: {counted(exported.bookmarks, 'bookmark')}{also}")
    return status.COMPLETE
