"""The interactive shell."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from squeal.cli import status
from squeal.cli.messages import say
from squeal.cli.options import connect
from squeal.cli.report import Report
from squeal.connection import Connection
from squeal.errors import Error
from squeal.version import __version__


def run(arguments: argparse.Namespace) -> int:
    with connect(arguments) as web, Report(arguments) as report:
        return converse(web, report)


def converse(web: Connection, report: Report) -> int:
    if not sys.stdin.isatty():
        web.run(Path("-"), report)
        return report.summarize()
    from squeal.cli.editor import make_prompt

    prompt = make_prompt(web)
    say(f"Squeal {__version__} on {web.settings.store_path}")
    say("End a statement with ;   HELP lists the tables.   Ctrl-D quits.")
    while True:
        try:
            report.reset()
            text = prompt.prompt()
            report.reset()  # again, so that the time spent typing does not count
            if text.lstrip().startswith((".", "\\")):
                say("HELP lists the tables and statements, DESCRIBE shows a table's columns, and QUIT ends.")
                continue
            if not web.run(text, report):
                return status.COMPLETE
            if report.has_news:
                report.summarize()
        except EOFError:
            return status.COMPLETE
        except KeyboardInterrupt:
            say("cancelled" + f"; the {report.tally.fetched:,} pages fetched are kept" * bool(report.tally.fetched))
        except Error as error:
            say(f"error: {error}")
        except OSError as error:
            say(f"error: {error.filename}: {error.strerror}")
