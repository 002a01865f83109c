"""Parse the command line, run the command, and turn its ending into an exit status."""

from __future__ import annotations

import gc
import io
import os
import sys
from collections.abc import Container, Sequence
from importlib import import_module
from typing import Any, NoReturn

from squeal.cli import status
from squeal.cli.messages import say
from squeal.cli.options import Parser, add_settings
from squeal.errors import Error, PartialAnswer
from squeal.version import __version__

# Name -> (module, summary). A module has `configure(parser)` and `run(arguments)`, and is loaded only when used.
COMMANDS = {
    "query": ("query", "answer SQL, fetching the pages that it needs"),
    "run": ("run", "run Squeal programs"),
    "search": ("search", "find pages by their words"),
    "crawl": ("crawl", "fetch a whole site, or many"),
    "import": ("importing", "read web archives as pages, and spreadsheets or lists of URLs as tables"),
    "export": ("export", "write the store as WARC, Parquet, GraphML, GEXF or a lake"),
    "rank": ("rank", "list the most central stored pages"),
    "duplicates": ("duplicates", "list stored pages that are nearly the same"),
    "diff": ("diff", "show what changed between two versions of a page, or on a site"),
    "check": ("check", "find the broken links of a site or of files, and repair them"),
    "moved": ("moved", "find the new address of a dead URL"),
    "similar": ("similar", "find pages like the given ones"),
    "homepage": ("homepage", "find the home page of a person or an organisation"),
    "bookmarks": ("bookmarks", "import, export and check bookmarks, and get recommendations"),
    "study": ("study", "measure crawlers, peers, and how links and content relate"),
    "store": ("store", "see what the store holds, and make it smaller"),
    "serve": ("serve", "open the workbench in your browser"),
    "peer": ("peer", "share chosen pages with colleagues' Squeals"),
    "cluster": ("cluster", "import, query, crawl and rank on Apache Spark"),
    "demo": ("demo", "a tour of a bundled web; needs no network"),
}


def start() -> NoReturn:
    """The command's entry point."""
    # Imports and crawls make many objects and few cycles. Collecting at the usual pace, and once more at exit,
    # would take a fifth of a short command's time.
    gc.set_threshold(100_000, 20, 20)
    exit_status = main(sys.argv[1:])
    gc.freeze()
    sys.exit(exit_status)


def main(argv: Sequence[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    try:
        arguments = make_parser(argv).parse_args(argv)
        exit_status: int = arguments.run(arguments)
        sys.stdout.flush()
    except PartialAnswer as error:
        say(f"squeal: {error.reasons[-1]}")  # the report has given the others
        return status.PARTIAL
    except Error as error:
        say(f"squeal: {error}")
        return status.BAD_INPUT
    except KeyboardInterrupt:
        say("squeal: interrupted; what was fetched is kept")
        return status.INTERRUPTED
    except BrokenPipeError:
        # The reader has had enough, as `head` does. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return status.COMPLETE
    except OSError as error:
        say(f"squeal: {error.filename or 'cannot write the output'}: {error.strerror}")
        return status.BAD_INPUT
    return exit_status


def make_parser(wanted: Container[str]) -> Parser:
    """Only the commands that are `wanted` are loaded."""
    parser = Parser(prog="squeal", description="The Web as a database. With no command, opens the shell.")
    parser.add_argument("--version", action="version", version=f"squeal {__version__}")
    add_settings(parser)
    parser.set_defaults(run=lambda arguments: _module("shell").run(arguments))
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, (module, summary) in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary[0].upper() + summary[1:] + ".")
        if name in wanted:
            _module(module).configure(command)
            add_settings(command)
            command.set_defaults(run=_module(module).run)
    return parser


def _module(name: str) -> Any:
    return import_module(f"squeal.cli.{name}")
