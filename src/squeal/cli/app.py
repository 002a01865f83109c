"""Parse the command line, run the command, and turn its ending into an exit status."""

from __future__ import annotations

import gc
import io
import sys
from collections.abc import Container, Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Any, NoReturn

from squeal.cli.options import Parser, add_settings
from squeal.cli.terminal import BAD_INPUT, COMPLETE, INTERRUPTED, PARTIAL, discard, say
from squeal.errors import Error, PartialAnswer
from squeal.version import __version__

if TYPE_CHECKING:
    from squeal.cli.command import Command

# Name -> (what it runs, its line in `squeal --help`). It runs a method of the connection, or a `@command` in a module
# of this package, and that is loaded only when it is asked for. A name of two words takes its line from the docstring.
COMMANDS: dict[str, tuple[str | None, str | None]] = {
    "demo": ("demo.demo", "take a tour of a bundled web, or try any command on it; needs no network"),
    "serve": ("servers.serve", "open the workbench in your browser"),
    "extract": ("extracting.extract", "give a page's main list, with a column for each field"),
    "table": ("extracting.table", "give a page's main table, typed, with its own column names"),
    "learn": ("learning.learn", "make a view of a site's pages from an example of what you want"),
    "query": ("programs.query", "answer SQL, fetching the pages that it needs"),
    "run": ("programs.run_files", "run Squeal programs"),
    "watch": ("watching.watch", "rerun a query, and report the rows that were added, removed or changed"),
    "login": ("logins.login", "sign in to a site once in a browser, and keep the session"),
    "crawl": ("crawling.crawl", "fetch a whole site, or many"),
    "import": ("files.import_files", "read web archives as pages, and spreadsheets or lists of URLs as tables"),
    "export": ("files.export", "write the store as WARC, Parquet, a graph, a lake, Markdown or JSONL"),
    "ask": ("asking.ask", "find the passages of stored pages that answer a question"),
    "index": ("Connection.index", "prepare stored pages for questions"),
    "search": ("analysis.search", "find pages by their words"),
    "similar": ("Connection.similar", "find pages like the given ones"),
    "homepage": ("finding.homepage", "find the home page of a person or an organisation"),
    "mcp": ("servers.mcp", "let an AI agent query the Web: an MCP server on stdio"),
    "check": ("finding.check", "find the broken links of a site or of files, and repair them"),
    "audit": ("auditing.audit", "crawl a site and find its faults, by rules that you can change"),
    "moved": ("finding.moved", "find the new address of a dead URL"),
    "redirects": ("redirects.redirects", "map a site's dead addresses to their new ones, for its web server"),
    "diff": ("analysis.diff", "show what changed between two versions of a page, or on a site"),
    "bookmarks": (None, "import, export and check bookmarks, and get recommendations"),
    "bookmarks import": ("bookmarks.import_bookmarks", None),
    "bookmarks export": ("bookmarks.export", None),
    "bookmarks check": ("bookmarks.check", None),
    "bookmarks recommend": ("bookmarks.recommend", None),
    "bookmarks rate": ("Connection.rate_recommendations", None),
    "bookmarks watch": ("bookmarks.watch", None),
    "rank": ("Connection.rank", "list the most central stored pages"),
    "duplicates": ("analysis.duplicates", "list stored pages that are nearly the same"),
    "study": (None, "measure crawlers, peers, and how links and content relate"),
    "study locality": ("studies.locality", None),
    "study growth": ("studies.growth", None),
    "study crawlers": ("Connection.study_crawlers", None),
    "study peers": ("Connection.study_peers", None),
    "peer": ("servers.peer", "share chosen pages with colleagues' Squeals"),
    "peer key": ("servers.peer_key", None),
    "peer list": ("servers.list_peers", None),
    "peer approve": ("servers.approve", None),
    "peer remove": ("servers.remove", None),
    "cluster": (None, "import, query, crawl and rank on Apache Spark"),
    "cluster import": ("cluster.import_archives", None),
    "cluster query": ("cluster.query", None),
    "cluster crawl": ("cluster.crawl", None),
    "cluster rank": ("cluster.rank", None),
    "cluster compact": ("cluster.compact", None),
    "store": (None, "see what the store holds, and make it smaller"),
    "store info": ("crawling.info", None),
    "store prune": ("crawling.prune", None),
    "store forget": ("crawling.forget", None),
}
# The headings of `squeal --help`, each by the first command under it.
_JOBS = {
    "demo": "start here",
    "extract": "get a page's data as rows",
    "login": "gather pages",
    "ask": "find things in them",
    "check": "look after a site",
    "bookmarks": "bookmarks",
    "rank": "study the Web",
    "store": "housekeeping",
}
_HELP = """\
usage: squeal [COMMAND] [ARGUMENTS]

The Web as a database. With no command, opens the SQL shell.
{}

`squeal COMMAND --help` has a command's arguments, and the settings that all of them share.
`squeal --version` gives the version.
"""
# The help's heading above the subcommands of a command that also runs by itself.
_HEADINGS = {"peer": "instead of serving"}


def start() -> NoReturn:
    """Run the command line of this process, and exit."""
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
    exit_status = COMPLETE
    try:
        arguments = make_parser(argv).parse_args(argv)
        exit_status = arguments._run(arguments)
        sys.stdout.flush()
    except PartialAnswer as error:
        say(f"squeal: {error.reasons[-1]}")  # the report has given the others
        return PARTIAL
    except Error as error:
        say(f"squeal: {error}")
        return BAD_INPUT
    except KeyboardInterrupt:
        say("squeal: interrupted; what was fetched is kept")
        return INTERRUPTED
    except BrokenPipeError:
        discard(sys.stdout, sys.stderr)
    except OSError as error:
        say(f"squeal: {error.filename or 'cannot write the output'}: {error.strerror}")
        return BAD_INPUT
    return exit_status


class _MainParser(Parser):
    def format_help(self) -> str:
        listed = [
            (f"\n\n{_JOBS[name]}:" if name in _JOBS else "") + f"\n  {name:<12}{line}"
            for name, (_, line) in COMMANDS.items()
            if " " not in name
        ]
        return _HELP.format("".join(listed)[1:])


def make_parser(wanted: Container[str]) -> Parser:
    """Make a parser that lists every command, and knows the arguments of those whose first word is `wanted`."""
    parser = _MainParser(prog="squeal")
    parser.add_argument("--version", action="version", version=f"squeal {__version__}")
    add_settings(parser)
    parser.set_defaults(_run=lambda arguments: _load("programs.shell").run(arguments))
    groups: dict[str, Any] = {"": parser.add_subparsers(title="commands", metavar="COMMAND", parser_class=Parser)}
    for name, (target, line) in COMMANDS.items():
        group, _, word = name.rpartition(" ")
        if group not in groups:
            continue
        command = _load(target) if target and (group or word) in wanted else None
        summary = command.summary if command else f"{line}."
        inner = groups[group].add_parser(
            word, help=line or summary[:1].lower() + summary[1:-1], description=summary[:1].upper() + summary[1:]
        )
        if command:
            command.configure(inner)
        if name in wanted and any(other.startswith(f"{name} ") for other in COMMANDS):
            title = _HEADINGS.get(name, "commands")
            groups[name] = inner.add_subparsers(title=title, metavar="COMMAND", required=not command)
        if command or name in wanted:
            add_settings(inner)  # last, so that they do not bury a group's commands in its help
    return parser


def _load(target: str) -> Command:
    from squeal.cli.command import Command
    from squeal.connection import Connection

    owner, name = target.split(".")
    if owner == "Connection":
        return Command(getattr(Connection, name))
    command: Command = getattr(import_module(f"squeal.cli.{owner}"), name)
    return command
